pressure 80 kPa
pressure 35 kPa
pressure 5 kPa
outer door open
0 kPa; open: outer; chamber: empty
