vault -3.3 ok
vault -3.3 ok
vault -3.3 ok
pipe -0.1 ok
pipe 0.0 ok
pipe 0.0 ok
