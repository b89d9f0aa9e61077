inner door open
rover driver entered
medic entered
100 kPa; open: inner; chamber: rover driver, medic
medic left by the inner door
100 kPa; open: inner; chamber: rover driver
pilot entered
rover driver left by the inner door
100 kPa; open: inner; chamber: pilot
