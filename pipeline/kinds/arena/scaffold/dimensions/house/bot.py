import sys

for line in sys.stdin:
    coins, left = map(int, line.split())
    print(min(coins, 20), "D_FINISH", sep="\n", flush=True)
