heat on
lamps on
oven on
pumps on
drill on
fans on
radio on
supplied 135 kW
heat on
lamps on
oven on
pumps on
drill on
fans on
radio on
supplied 135 kW
