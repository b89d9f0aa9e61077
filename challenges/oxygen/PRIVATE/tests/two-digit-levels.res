shed 0.9% send 4
dock 9.5% send 5
store 10.0% send 4
gym 18.0% send 1, short 1
bottles left: 0
