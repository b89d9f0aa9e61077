gym 23.0 hot
gym 20.1 hot
hall 23.0 hot
hall 20.0 ok
run 10 min
  gym: no pump
