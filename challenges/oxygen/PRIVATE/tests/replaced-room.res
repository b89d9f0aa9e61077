gym 17.1% send 6
dock 19.5% ok
bottles left: 5
