hall 17.9% send 0, short 14
shed 18.8% send 0, short 1
gym 19.9% ok
bottles left: 0
