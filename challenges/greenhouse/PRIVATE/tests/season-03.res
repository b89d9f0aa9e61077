e1 cress 1/3 growing
d1 cress 0/3 thirsty
harvested: 0 kg
d1 is taken
day 3: e1 gives 23 kg of cress
day 3: d1 has wilted
a1 cress 2/3 growing
b1 cress 2/3 growing
c1 cress 0/3 thirsty
harvested: 23 kg
day 4: a1 gives 23 kg of cress
day 4: b1 gives 23 kg of cress
day 4: c1 has wilted
c1 is empty
d1 kale 3/4 thirsty
a1 cress 2/3 growing
b1 cress 2/3 growing
harvested: 69 kg
b1 is taken
d1 is taken
a1 is taken
day 8: d1 gives 22 kg of kale
day 8: a1 gives 23 kg of cress
day 8: b1 gives 23 kg of cress
