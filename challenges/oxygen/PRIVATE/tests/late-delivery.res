hall 18.3% send 8
office 19.5% ok
bottles left: 3
