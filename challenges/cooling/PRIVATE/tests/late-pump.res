gym 31.0 hot
hall 29.0 hot
run 10 min
  gym: no pump
  hall: no pump
run 10 min
  gym: old, wear 190 min
  hall: no pump
run 10 min
  gym: new, wear 50 min
  hall: old, wear 200 min
