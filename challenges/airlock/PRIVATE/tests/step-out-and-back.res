inner door open
welder entered
suits checked: 1
welder left by the inner door
welder entered
inner door closed
refused: suits not checked
100 kPa; open: none; chamber: welder
