b1 beans 0/5 thirsty
harvested: 0 kg
day 3: b1 has wilted
harvested: 0 kg
