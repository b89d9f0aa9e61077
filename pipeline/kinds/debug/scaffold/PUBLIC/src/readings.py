import sys

readings = sys.stdin.read().split()
print(min(readings), max(readings))
