drill off
fans on
supplied 10 kW
