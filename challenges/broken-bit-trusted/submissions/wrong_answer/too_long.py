"""Sends 32 bits three times over, which is 96 digits."""

import sys

for _ in range(int(input())):
    word = input().strip()
    if sys.argv[1] == "encode":
        print(f"{int(word):032b}" * 3)
    else:
        a, b, c = word[:32], word[32:64], word[64:]
        print(int(a if a == b else c, 2))
