"""Goes day by day when the stores are small, and otherwise assumes that k is 2. Solves subtasks 1 and 2."""

n, k = map(int, input().split())
packs = sorted(map(int, input().split()), reverse=True)
if sum(packs) > 2000:
    print(min(sum(packs) // 2, sum(packs[1:])))
else:
    days = 0
    while packs[k - 1]:
        packs = sorted([each - 1 for each in packs[:k]] + packs[k:], reverse=True)
        days += 1
    print(days)
