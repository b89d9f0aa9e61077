freezer -21.4 ok
freezer -15.5 hot
run 10 min
  freezer: a, wear 105 min
freezer -16.9 hot
freezer -17.1 hot
run 10 min
  freezer: a, wear 115 min
freezer -19.7 hot
run 10 min
  freezer: b, wear 120 min
freezer -21.2 ok
run 10 min
