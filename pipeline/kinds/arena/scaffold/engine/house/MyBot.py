import sys

for line in sys.stdin:
    heaps = list(map(int, line.split()))
    print(heaps.index(max(heaps)), (max(heaps) + 1) // 2, flush=True)
