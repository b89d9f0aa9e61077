x on
supplied 10 kW
