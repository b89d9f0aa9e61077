pumps on
fans off
heat on
radio on
oven on
lamps on
supplied 70 kW
pumps on
fans off
heat on
radio on
oven off
lamps off
supplied 30 kW
