import pytest
from spreadsheet.addresses import expand_range, format_address, parse_address


@pytest.mark.parametrize(("address", "column", "row"), [("A1", 1, 1), ("C7", 3, 7), ("AB12", 28, 12)])
def test_there_and_back(address, column, row):
    assert parse_address(address) == (column, row)
    assert format_address(column, row) == address


def test_a_row_comes_last():
    with pytest.raises(ValueError):
        parse_address("1A")


def test_a_range_goes_row_by_row():
    assert expand_range("A1", "B2") == ["A1", "B1", "A2", "B2"]
