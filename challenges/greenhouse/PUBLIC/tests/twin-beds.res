day 1: a1 gives 2 kg of cress
day 1: a2 gives 2 kg of cress
