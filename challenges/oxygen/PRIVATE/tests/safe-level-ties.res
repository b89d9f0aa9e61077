pod-1 19.5% ok
pod-10 19.5% ok
pod-2 19.5% ok
bottles left: 6
