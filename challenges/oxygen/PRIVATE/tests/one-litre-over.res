closet 4.3% send 2
gym 20.0% ok
bottles left: 3
