supplied 0 kW
