inner door open
day guard entered
cook entered
inner door closed
suits checked: 2
pressure 4 kPa
outer door open
day guard left by the outer door
night guard entered
outer door closed
refused: suits not checked
pressure 97 kPa
inner door open
cook left by the inner door
100 kPa; open: inner; chamber: night guard
