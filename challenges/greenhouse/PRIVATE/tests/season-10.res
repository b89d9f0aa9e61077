day 1: a1 gives 17 kg of cress
day 1: d1 gives 17 kg of cress
day 1: c1 gives 17 kg of cress
b1 kale 1/2 growing
harvested: 51 kg
day 3: c1 gives 4 kg of kale
b1 kale 1/2 thirsty
e1 kale 0/2 thirsty
a1 beans 1/4 thirsty
harvested: 55 kg
b1 is taken
day 4: b1 gives 4 kg of kale
day 4: e1 has wilted
a1 beans 1/4 thirsty
d1 cress 0/1 thirsty
harvested: 59 kg
a1 is taken
day 5: a1 has wilted
