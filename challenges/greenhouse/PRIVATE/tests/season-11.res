a1 is empty
d1 is empty
d1 is empty
b1 cress 1/3 growing
e1 cress 1/3 growing
harvested: 0 kg
b1 is taken
b1 cress 2/3 growing
e1 cress 2/3 growing
c1 cress 0/3 thirsty
a1 beans 0/3 thirsty
harvested: 0 kg
b1 is taken
day 4: b1 gives 5 kg of cress
day 4: e1 gives 5 kg of cress
c1 cress 0/3 thirsty
a1 beans 0/3 thirsty
harvested: 10 kg
c1 is taken
day 5: c1 has wilted
day 5: a1 has wilted
day 6: b1 gives 29 kg of kale
d1 cress 2/3 growing
harvested: 39 kg
