import sys

for line in sys.stdin:
    coins, left = map(int, line.split())
    print(coins // left, "D_FINISH", sep="\n", flush=True)
