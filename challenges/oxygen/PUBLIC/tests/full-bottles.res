lab 16.0% send 4
galley 19.0% send 2
bunks 20.8% ok
bottles left: 4
