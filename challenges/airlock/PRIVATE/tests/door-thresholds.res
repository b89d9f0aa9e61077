pressure 94 kPa
refused: pressure too low
pressure 95 kPa
inner door open
100 kPa; open: inner; chamber: empty
inner door closed
pressure 6 kPa
refused: pressure too high
pressure 5 kPa
outer door open
0 kPa; open: outer; chamber: empty
refused: outer door is open
refused: outer door is open
refused: inner door is closed
