"""Takes the reply for a distance, and fails to read it as a number."""

n = int(input())
print("fly 0", flush=True)
distance = int(input())
print("fly 1", flush=True)
print("patch", distance if int(input()) < distance else -distance % n)
