bunks 19.4% send 4
lab 19.5% ok
galley 19.6% ok
bottles left: 4
