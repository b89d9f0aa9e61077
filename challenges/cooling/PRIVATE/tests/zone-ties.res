pod-2 23.0 hot
pod-10 33.0 hot
pod-1 13.0 hot
run 25 min
  pod-1: a, wear 25 min
  pod-10: b, wear 25 min
  pod-2: no pump
