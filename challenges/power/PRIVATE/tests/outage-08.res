drill on
radio off
lamps on
oven off
fans on
heat on
pumps off
supplied 55 kW
drill off
radio on
lamps on
oven off
fans on
heat off
pumps off
supplied 20 kW
