x off
y on
supplied 4 kW
