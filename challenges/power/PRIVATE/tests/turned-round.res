x on
y on
w off
supplied 15 kW
