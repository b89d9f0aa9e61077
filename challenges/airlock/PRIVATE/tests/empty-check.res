suits checked: 0
inner door open
botanist entered
inner door closed
refused: suits not checked
suits checked: 1
pressure 70 kPa
