freezer -18.5 ok
run 20 min
freezer -17.4 hot
run 20 min
  freezer: main, wear 20 min
