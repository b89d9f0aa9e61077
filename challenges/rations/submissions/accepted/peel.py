"""A kind with more than an even share is eaten every day, which leaves one place fewer for the rest."""

n, k = map(int, input().split())
packs = sorted(map(int, input().split()))
total = sum(packs)
while packs[-1] * k > total:
    total -= packs.pop()
    k -= 1
print(total // k)
