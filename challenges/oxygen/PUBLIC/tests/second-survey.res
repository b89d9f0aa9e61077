clinic 9.0% send 6
lab 20.5% ok
bottles left: 2
