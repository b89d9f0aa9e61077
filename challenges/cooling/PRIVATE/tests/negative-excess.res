dock 16.0 hot
gym 21.0 hot
hall 18.1 hot
dock 13.5 hot
gym 19.5 hot
run 20 min
  hall: a, wear 80 min
  gym: b, wear 80 min
  dock: no pump
