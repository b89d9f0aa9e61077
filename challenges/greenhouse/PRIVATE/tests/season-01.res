day 2: e1 gives 23 kg of cress
day 2: d1 gives 23 kg of cress
a1 beans 2/4 growing
c1 kale 0/3 thirsty
harvested: 46 kg
a1 is taken
day 3: c1 has wilted
day 4: a1 gives 24 kg of beans
day 5: e1 has wilted
a1 is taken
day 7: a1 gives 24 kg of kale
day 7: c1 has wilted
day 8: d1 has wilted
harvested: 94 kg
day 10: a1 gives 23 kg of cress
