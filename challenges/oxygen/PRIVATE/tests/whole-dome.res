reactor 14.7% send 40
pod-2 16.5% send 2
hangar 19.1% send 67, short 4
pod-1 19.1% send 0, short 1
hall 19.5% ok
clinic 20.2% ok
bottles left: 0
