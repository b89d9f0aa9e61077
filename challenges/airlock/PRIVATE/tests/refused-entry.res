inner door open
cook entered
scout entered
welder entered
suits checked: 3
refused: chamber is full
refused: cook is in the chamber
inner door closed
refused: no door is open
pressure 85 kPa
pressure 100 kPa
inner door open
cook left by the inner door
botanist entered
inner door closed
refused: suits not checked
