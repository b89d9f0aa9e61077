servers 30.5 hot
servers 29.7 hot
servers 29.1 hot
run 10 min
  servers: aux, wear 10 min
servers 28.3 hot
servers 28.0 ok
run 10 min
