day 1: b1 gives 9 kg of kale
day 1: e1 gives 9 kg of kale
a1 beans 1/4 growing
c1 cress 1/4 growing
harvested: 18 kg
c1 is taken
a1 beans 2/4 growing
c1 cress 2/4 growing
e1 kale 0/1 thirsty
harvested: 18 kg
a1 is taken
day 4: a1 gives 5 kg of beans
day 4: e1 has wilted
c1 cress 3/4 thirsty
harvested: 23 kg
