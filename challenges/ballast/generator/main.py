"""Heavy crates at random, and one more that evens out a hidden split. There is rarely another balance."""

import random

size = int(input())
weights = [random.randint(1, 10**18 // size) for _ in range(size - 1)]
sides = [random.choice((-1, 1)) for _ in weights]
tilt = sum(side * weight for side, weight in zip(sides, weights))
crates = [*zip(weights, sides), (abs(tilt), -1 if tilt > 0 else 1)][: size - (tilt == 0)]
random.shuffle(crates)
print(*(weight for weight, _ in crates))
print(*(number for number, (_, side) in enumerate(crates) if side < 0))
