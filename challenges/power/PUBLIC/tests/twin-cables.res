heat on
supplied 40 kW
