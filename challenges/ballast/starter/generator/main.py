"""Each hold gets the same light crates."""

import random

half = [random.randint(1, 1000) for _ in range(int(input()) // 2)]
print(*half, *half)
print(*range(len(half)))
