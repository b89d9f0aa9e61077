heat on
pumps on
radio on
drill off
fans off
lamps on
oven off
supplied 85 kW
heat off
pumps off
radio on
drill off
fans off
lamps off
oven off
supplied 5 kW
