meat -14.0 hot
seeds -14.0 hot
run 120 min
  meat: aux, wear 120 min
  seeds: no pump
