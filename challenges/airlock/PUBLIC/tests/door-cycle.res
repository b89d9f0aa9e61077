inner door open
pilot entered
inner door closed
suits checked: 1
pressure 0 kPa
outer door open
pilot left by the outer door
outer door closed
pressure 100 kPa
100 kPa; open: none; chamber: empty
