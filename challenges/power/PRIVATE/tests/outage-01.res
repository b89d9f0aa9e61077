heat on
pumps on
fans on
lamps on
supplied 70 kW
heat off
pumps off
fans off
lamps on
supplied 5 kW
