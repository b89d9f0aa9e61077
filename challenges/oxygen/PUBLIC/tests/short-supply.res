clinic 17.0% send 3
hangar 18.5% send 1, short 9
lab 18.5% send 0, short 3
galley 20.1% ok
bottles left: 0
