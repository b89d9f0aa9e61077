"""between INPUT STAGE: reads the codes on stdin, and prints the decoder's input, with one digit of each flipped."""

import hashlib
import sys

# Whoever knows the key can work out the flips. Put in one of your own before a contest.
KEY = b"c083d81df5c3690ec64933f10fd5d720"
MAX_DIGITS = 90
REJECT = 43


def reject(reason):
    print(reason, file=sys.stderr)
    sys.exit(REJECT)


def main():
    with open(sys.argv[1], "rb") as file:
        test = file.read()
    count = int(test.split()[0])
    codes = sys.stdin.buffer.read().split(None, count)
    if len(codes) != count:
        reject(f"There are too {'few' if len(codes) < count else 'many'} codes. Print one for each number.")
    for number, code in enumerate(codes, 1):
        if code.strip(b"01"):
            reject(f"Code {number} should hold only 0 and 1.")
        if len(code) > MAX_DIGITS:
            reject(f"Code {number} has {len(code)} digits, and may have {MAX_DIGITS}.")

    # The same codes always get the same flips, so judging an entry again gives the same verdict.
    seed = hashlib.blake2b(test + b"\0" + b" ".join(codes), key=KEY).digest()
    print(count)
    for number, code in enumerate(codes):
        draw = hashlib.blake2b(b"%d" % number, key=seed, digest_size=8).digest()
        broken = bytearray(code)
        broken[int.from_bytes(draw, "big") % len(code)] ^= 1
        print(broken.decode())


main()
