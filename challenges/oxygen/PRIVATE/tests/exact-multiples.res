store 16.0% send 1
dock 18.0% send 6
gym 19.0% send 10
bottles left: 13
