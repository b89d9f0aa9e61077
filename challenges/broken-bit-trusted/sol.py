"""Sends the 30 bits three times over. Two of the copies arrive whole."""

import sys

for _ in range(int(input())):
    word = input().strip()
    if sys.argv[1] == "encode":
        print(f"{int(word):030b}" * 3)
    else:
        a, b, c = word[:30], word[30:60], word[60:]
        print(int(a if a == b else c, 2))
