workshop 17.6% send 4
greenhouse 18.8% send 6
bunks 20.4% ok
bottles left: 2
