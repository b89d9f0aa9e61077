def mean(marks):
    raise NotImplementedError


def median(marks):
    raise NotImplementedError
