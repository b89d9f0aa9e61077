"""The strong solver meets in the middle: twice the crates of the starter's, in the same time."""


def loads(weights):
    """The load of each subset, at the index whose bits name its crates."""
    found = [0]
    for weight in weights:
        found += [load + weight for load in found]
    return found


weights = list(map(int, input().split()))
half, goal = len(weights) // 2, sum(weights) // 2
first, second = loads(weights[:half]), loads(weights[half:])
load = set(first).intersection(goal - load for load in second).pop()
chosen = first.index(load) | second.index(goal - load) << half
print(*(crate for crate in range(len(weights)) if chosen >> crate & 1))
