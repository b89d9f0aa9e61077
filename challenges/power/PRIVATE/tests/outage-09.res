lamps on
oven on
pumps off
heat off
radio on
drill on
supplied 90 kW
lamps on
oven off
pumps on
heat off
radio on
drill on
supplied 65 kW
