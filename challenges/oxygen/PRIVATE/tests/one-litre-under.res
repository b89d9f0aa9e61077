pantry 17.3% send 2
bottles left: 7
