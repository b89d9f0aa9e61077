import sys

for line in sys.stdin:
    heaps = list(map(int, line.split()))
    print(heaps.index(max(heaps)), 1, flush=True)
