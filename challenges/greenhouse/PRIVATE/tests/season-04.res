b1 is empty
e1 beans 0/1 thirsty
harvested: 0 kg
e1 is taken
day 2: e1 gives 8 kg of beans
a1 is taken
d1 is empty
day 4: c1 has wilted
a1 cress 2/3 growing
harvested: 8 kg
day 5: a1 gives 16 kg of cress
day 5: b1 gives 30 kg of kale
day 7: c1 gives 16 kg of cress
d1 cress 2/3 growing
harvested: 70 kg
