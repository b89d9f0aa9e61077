pressure 100 kPa
pressure 93 kPa
pressure 93 kPa
pressure 23 kPa
pressure 23 kPa
pressure 35 kPa
35 kPa; open: none; chamber: empty
