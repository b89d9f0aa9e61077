b1 is empty
c1 is taken
a1 is taken
a1 kale 2/4 growing
c1 cress 1/3 thirsty
e1 cress 0/3 thirsty
d1 cress 2/3 growing
harvested: 0 kg
day 5: e1 has wilted
day 5: d1 gives 15 kg of cress
c1 is taken
a1 is taken
day 7: c1 gives 15 kg of cress
d1 is taken
day 8: a1 has wilted
day 9: b1 has wilted
