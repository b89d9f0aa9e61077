import sys

readings = [int(word) for word in sys.stdin.read().split()]
print(min(readings), max(readings))
