store 18.0% send 0, short 3
gym 19.5% ok
bottles left: 0
