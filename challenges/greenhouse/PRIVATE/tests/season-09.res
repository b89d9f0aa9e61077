a1 kale 1/3 growing
e1 beans 1/2 growing
harvested: 0 kg
day 2: e1 gives 26 kg of beans
day 3: a1 gives 18 kg of kale
day 3: c1 gives 2 kg of cress
d1 kale 2/3 growing
b1 beans 1/2 thirsty
harvested: 46 kg
day 4: d1 gives 18 kg of kale
