from marks import mean, median


def test_mean():
    assert mean([10, 20, 60]) == 30


def test_median():
    assert median([60, 10, 20]) == 20
