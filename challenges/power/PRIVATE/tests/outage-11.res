drill on
heat on
lamps off
oven on
radio off
fans on
supplied 60 kW
drill on
heat on
lamps off
oven off
radio off
fans off
supplied 30 kW
