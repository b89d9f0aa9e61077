day 1: c1 gives 7 kg of kale
day 1: a1 gives 7 kg of kale
harvested: 14 kg
day 2: b1 gives 7 kg of kale
e1 is taken
day 4: e1 gives 26 kg of cress
a1 is taken
d1 is taken
day 5: a1 gives 11 kg of beans
day 5: d1 gives 11 kg of beans
c1 beans 2/3 growing
e1 beans 2/3 growing
harvested: 69 kg
c1 is taken
day 7: c1 gives 11 kg of beans
day 7: e1 gives 11 kg of beans
