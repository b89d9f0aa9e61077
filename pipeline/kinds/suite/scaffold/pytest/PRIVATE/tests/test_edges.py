import pytest
from marks import mean, median


def test_median_of_an_even_number():
    assert median([40, 10, 20, 90]) == 30


@pytest.mark.parametrize("summary", [mean, median])
def test_no_marks(summary):
    with pytest.raises(ValueError):
        summary([])
