pressure 0 kPa
pressure 60 kPa
pressure 95 kPa
inner door open
100 kPa; open: inner; chamber: empty
