pumps on
drill on
fans on
radio on
oven off
heat on
supplied 75 kW
pumps on
drill on
fans on
radio off
oven off
heat on
supplied 50 kW
