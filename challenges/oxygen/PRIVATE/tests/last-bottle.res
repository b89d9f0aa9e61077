office 18.1% send 3
store 19.2% send 0, short 2
bottles left: 0
