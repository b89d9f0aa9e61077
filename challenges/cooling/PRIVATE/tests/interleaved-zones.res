a 10.0 ok
b 40.0 hot
a 18.0 ok
b 33.0 hot
a 20.6 ok
b 30.6 hot
a 27.0 hot
b 26.0 hot
run 45 min
  a: aux, wear 45 min
  b: no pump
