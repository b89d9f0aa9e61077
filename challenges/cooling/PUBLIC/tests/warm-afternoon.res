lab 22.0 hot
bunks 18.0 ok
reactor 64.5 hot
run 30 min
  reactor: main, wear 90 min
  lab: no pump
main serviced after 90 min
unknown pump spare
unknown zone attic
