tunnel 19.3% send 3
office 21.0% ok
greenhouse 24.0% ok
bottles left: 3
