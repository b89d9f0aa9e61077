def mean(marks):
    if not marks:
        raise ValueError("There are no marks.")
    return sum(marks) / len(marks)


def median(marks):
    ordered = sorted(marks)
    return mean(ordered[(len(marks) - 1) // 2 : len(marks) // 2 + 1])
