inner door open
welder entered
inner door closed
suits checked: 1
pressure 0 kPa
outer door open
welder left by the outer door
outer door closed
pressure 100 kPa
inner door open
cook entered
inner door closed
refused: suits not checked
100 kPa; open: none; chamber: cook
