a1 is empty
b1 beans 1/4 growing
d1 kale 1/2 growing
a1 cress 1/3 growing
harvested: 0 kg
b1 is taken
day 4: d1 gives 7 kg of kale
b1 beans 2/4 growing
a1 cress 2/3 growing
c1 cress 1/3 growing
harvested: 7 kg
d1 is empty
b1 beans 3/4 growing
a1 cress 2/3 thirsty
c1 cress 2/3 growing
harvested: 7 kg
day 6: c1 gives 26 kg of cress
day 7: a1 has wilted
b1 beans 3/4 thirsty
e1 cress 2/3 growing
harvested: 33 kg
