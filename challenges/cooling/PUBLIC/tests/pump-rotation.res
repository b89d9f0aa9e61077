lab 26.0 hot
run 40 min
  lab: east, wear 70 min
run 40 min
  lab: west, wear 85 min
run 40 min
  lab: east, wear 110 min
run 40 min
  lab: west, wear 125 min
run 40 min
  lab: east, wear 150 min
