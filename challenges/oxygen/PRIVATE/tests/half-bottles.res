d 12.0% send 5
c 14.0% send 4
b 16.0% send 3
a 18.0% send 2
bottles left: 6
