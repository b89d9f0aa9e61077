e1 cress 1/3 growing
c1 kale 1/4 growing
d1 kale 1/4 growing
harvested: 0 kg
day 2: b1 gives 28 kg of beans
c1 is taken
day 4: e1 has wilted
day 4: c1 gives 26 kg of kale
d1 kale 3/4 thirsty
harvested: 54 kg
