a 12.0 hot
b 22.0 hot
c 19.0 hot
run 5 min
  b: p10, wear 95 min
  c: p2, wear 95 min
  a: p1, wear 105 min
