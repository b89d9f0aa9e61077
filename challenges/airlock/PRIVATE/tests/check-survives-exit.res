inner door open
night guard entered
cook entered
suits checked: 2
cook left by the inner door
inner door closed
pressure 60 kPa
pressure 20 kPa
suits checked: 1
20 kPa; open: none; chamber: night guard
