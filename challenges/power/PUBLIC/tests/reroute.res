heat on
fans on
supplied 30 kW
