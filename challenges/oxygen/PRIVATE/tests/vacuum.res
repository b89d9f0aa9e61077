dock 0.0% send 14
tunnel 0.7% send 5
hall 19.5% ok
bottles left: 21
