"""Tries every subset of the crates."""

from itertools import combinations

weights = list(map(int, input().split()))
crates, total = range(len(weights)), sum(weights)
subsets = (left for count in crates for left in combinations(crates, count))
print(*next(left for left in subsets if 2 * sum(weights[crate] for crate in left) == total))
