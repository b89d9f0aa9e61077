d1 is empty
day 3: e1 has wilted
harvested: 0 kg
d1 is empty
b1 is empty
day 4: c1 gives 15 kg of beans
a1 kale 1/2 growing
harvested: 15 kg
b1 is empty
a1 is taken
day 5: a1 gives 15 kg of kale
