"""Flying to the drone's mirror image in a cut tells which side of the cut leaks. That takes at most 30 flights."""

n = int(input())


def fly(panel):
    print("fly", panel, flush=True)
    return input() == "louder"


def distance(a, b):
    return min((a - b) % n, (b - a) % n)


# A cut goes right across the ring. Once half is ruled out, its far end does not matter.
low, high = (1, n // 2) if fly(1) else (n // 2 + 1, n)
drone = 1
while low < high:
    middle = (low + high) // 2
    image = (2 * middle + 1 - drone) % n
    if fly(image) == (distance(image, middle) < distance(drone, middle)):
        high = middle
    else:
        low = middle + 1
    drone = image
print("patch", low % n)
