east 18.0% send 4
north 18.0% send 1, short 3
west 18.0% send 0, short 4
bottles left: 0
