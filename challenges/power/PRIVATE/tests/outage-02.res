oven on
pumps off
drill on
heat on
supplied 65 kW
oven on
pumps off
drill on
heat off
supplied 50 kW
