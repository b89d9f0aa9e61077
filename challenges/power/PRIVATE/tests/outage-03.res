fans on
lamps on
drill on
heat off
oven on
radio off
supplied 65 kW
fans on
lamps off
drill on
heat off
oven on
radio off
supplied 40 kW
