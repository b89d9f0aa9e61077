a1 kale 1/2 growing
harvested: 0 kg
day 2: a1 gives 8 kg of kale
harvested: 8 kg
