pressure 92 kPa
pressure 83 kPa
pressure 100 kPa
pressure 5 kPa
5 kPa; open: none; chamber: empty
