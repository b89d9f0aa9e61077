radio on
drill on
fans off
oven off
supplied 80 kW
radio off
drill on
fans on
oven off
supplied 45 kW
