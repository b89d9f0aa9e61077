dock 19.5% ok
bottles left: 7
