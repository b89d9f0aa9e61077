"""Serves the k most plentiful kinds, a day at a time. Solves subtask 1."""

n, k = map(int, input().split())
packs = sorted(map(int, input().split()), reverse=True)
days = 0
while packs[k - 1]:
    for kind in range(k):
        packs[kind] -= 1
    packs.sort(reverse=True)
    days += 1
print(days)
