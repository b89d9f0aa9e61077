gym 27.0 hot
run 60 min
  gym: new, wear 69 min
run 60 min
  gym: new, wear 129 min
run 60 min
  gym: mid, wear 180 min
