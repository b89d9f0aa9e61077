day 1: a gives 2 kg of cress
b cress 0/1 thirsty
a cress 0/1 growing
harvested: 2 kg
b cress 0/1 thirsty
a cress 0/1 thirsty
harvested: 2 kg
