c1 kale 0/4 thirsty
harvested: 0 kg
d1 is empty
day 3: c1 has wilted
e1 beans 2/3 growing
a1 kale 2/4 growing
harvested: 0 kg
c1 is empty
e1 is taken
day 5: e1 gives 30 kg of beans
day 6: a1 gives 15 kg of kale
b1 beans 1/3 thirsty
harvested: 45 kg
