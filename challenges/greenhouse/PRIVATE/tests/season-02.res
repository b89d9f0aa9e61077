b1 beans 2/3 growing
d1 cress 0/3 thirsty
harvested: 0 kg
d1 is taken
day 3: b1 gives 21 kg of beans
day 3: d1 has wilted
harvested: 21 kg
e1 is empty
b1 is empty
a1 cress 1/3 growing
harvested: 21 kg
