galley 25.0 hot
run 15 min
  galley: main, wear 25 min
galley 23.0 hot
run 15 min
  galley: main, wear 40 min
galley 21.0 ok
run 15 min
