office 19.0 ok
office 21.0 hot
office 19.0 hot
run 0 min
  office: no pump
