pressure 50 kPa
pressure 25 kPa
pressure 35 kPa
35 kPa; open: none; chamber: empty
pressure 5 kPa
outer door open
0 kPa; open: outer; chamber: empty
