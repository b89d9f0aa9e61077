a kale 1/3 growing
harvested: 0 kg
a kale 1/3 thirsty
harvested: 0 kg
