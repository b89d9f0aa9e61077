"""Sends plain binary, and believes what arrives."""

import sys

for _ in range(int(input())):
    word = input().strip()
    print(f"{int(word):030b}" if sys.argv[1] == "encode" else int(word, 2))
