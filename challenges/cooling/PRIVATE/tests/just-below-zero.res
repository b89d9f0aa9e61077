ice -0.4 ok
frost -0.7 ok
ice -0.6 ok
frost -0.3 hot
run 5 min
  frost: no pump
