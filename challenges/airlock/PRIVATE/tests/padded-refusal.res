inner door open
refused: inner door is open
refused: inner door is open
inner door closed
pressure 10 kPa
10 kPa; open: none; chamber: empty
