b1 is empty
d1 kale 1/4 growing
a1 kale 1/4 growing
e1 beans 0/3 thirsty
harvested: 0 kg
d1 is taken
day 4: e1 has wilted
a1 is taken
day 5: d1 gives 27 kg of kale
day 5: c1 gives 2 kg of cress
b1 is taken
a1 is taken
day 7: a1 gives 27 kg of kale
