fans on
lamps on
oven off
radio on
drill on
supplied 65 kW
fans off
lamps off
oven off
radio on
drill off
supplied 5 kW
