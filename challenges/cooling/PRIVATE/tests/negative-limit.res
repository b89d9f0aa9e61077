seeds -20.0 hot
run 10 min
  seeds: aux, wear 15 min
