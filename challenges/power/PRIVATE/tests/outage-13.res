lamps on
fans on
drill on
radio on
pumps on
heat on
oven off
supplied 115 kW
lamps off
fans on
drill off
radio on
pumps off
heat off
oven off
supplied 45 kW
