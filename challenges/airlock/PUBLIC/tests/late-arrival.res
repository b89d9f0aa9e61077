inner door open
pilot entered
suits checked: 1
medic entered
inner door closed
refused: suits not checked
100 kPa; open: none; chamber: pilot, medic
suits checked: 2
pressure 40 kPa
