day 3: a has wilted
day 3: b has wilted
day 3: c has wilted
harvested: 0 kg
