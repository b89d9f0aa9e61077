inner door open
deputy chief engineer entered
deputy chief engineer left by the inner door
100 kPa; open: inner; chamber: empty
inner door closed
pressure 30 kPa
