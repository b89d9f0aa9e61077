day 3: c1 has wilted
day 3: a1 gives 8 kg of kale
e1 cress 1/2 growing
harvested: 8 kg
e1 is taken
day 4: e1 gives 30 kg of cress
day 4: a1 gives 8 kg of kale
b1 is empty
day 6: e1 gives 8 kg of kale
d1 cress 1/2 growing
c1 beans 1/2 growing
harvested: 54 kg
c1 is taken
day 7: d1 gives 30 kg of cress
day 7: c1 gives 8 kg of beans
e1 cress 0/2 thirsty
a1 kale 0/1 thirsty
harvested: 92 kg
