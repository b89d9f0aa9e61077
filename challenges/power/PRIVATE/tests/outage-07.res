lamps on
pumps on
radio off
oven off
drill on
heat on
supplied 60 kW
lamps off
pumps on
radio off
oven off
drill on
heat on
supplied 25 kW
