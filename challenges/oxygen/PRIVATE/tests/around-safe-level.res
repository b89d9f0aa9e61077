east 19.4% send 3
north 19.5% ok
west 19.6% ok
bottles left: 12
