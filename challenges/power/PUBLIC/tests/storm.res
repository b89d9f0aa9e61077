heat on
lamps on
supplied 65 kW
heat off
lamps on
supplied 20 kW
