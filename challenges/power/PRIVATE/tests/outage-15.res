pumps on
fans on
heat off
lamps off
oven off
drill off
radio off
supplied 40 kW
pumps on
fans off
heat off
lamps off
oven on
drill off
radio off
supplied 35 kW
