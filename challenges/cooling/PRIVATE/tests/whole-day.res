reactor 68.0 hot
farm 24.0 ok
vault -3.8 hot
run 60 min
  reactor: a, wear 1020 min
  vault: b, wear 1080 min
reactor 64.5 hot
farm 27.1 hot
vault -5.3 hot
run 150 min
  farm: a, wear 1170 min
  reactor: b, wear 1230 min
  vault: no pump
b serviced after 1230 min
reactor 63.6 hot
farm 27.4 hot
vault -6.2 hot
run 45 min
  farm: b, wear 45 min
  reactor: a, wear 1215 min
  vault: no pump
reactor 61.1 ok
farm 25.7 hot
vault -7.5 ok
run 180 min
  farm: b, wear 225 min
