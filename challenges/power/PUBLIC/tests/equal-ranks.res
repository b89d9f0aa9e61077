fans on
pumps off
supplied 20 kW
