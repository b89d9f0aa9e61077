dock 15.0 hot
run 60 min
  dock: west, wear 360 min
east serviced after 480 min
run 50 min
  dock: east, wear 50 min
run 50 min
  dock: east, wear 100 min
west serviced after 360 min
run 7 min
  dock: west, wear 7 min
