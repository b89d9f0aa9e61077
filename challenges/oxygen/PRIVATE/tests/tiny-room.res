locker 19.0% send 1
hall 20.9% ok
bottles left: 2
