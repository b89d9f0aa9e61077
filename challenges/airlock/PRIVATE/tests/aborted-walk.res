inner door open
drill hand entered
suits checked: 1
inner door closed
pressure 45 kPa
refused: pressure too low
pressure 100 kPa
inner door open
drill boss entered
inner door closed
refused: suits not checked
inner door open
drill hand left by the inner door
100 kPa; open: inner; chamber: drill boss
