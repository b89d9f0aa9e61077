reactor 51.0 ok
reactor 54.0 ok
reactor 56.0 ok
reactor 61.0 hot
run 60 min
  reactor: main, wear 60 min
reactor 65.0 hot
run 60 min
  reactor: main, wear 120 min
