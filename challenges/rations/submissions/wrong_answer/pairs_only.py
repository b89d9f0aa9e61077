"""Each day takes two packs, and at least one is not of the most plentiful kind. Solves subtask 2."""

input()
packs = list(map(int, input().split()))
print(min(sum(packs) // 2, sum(packs) - max(packs)))
