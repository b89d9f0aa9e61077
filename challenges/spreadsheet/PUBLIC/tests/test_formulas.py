import pytest
from nodes import Call, Cell, Number, Operation
from spreadsheet.formulas import parse


def test_a_number():
    assert parse("0.5") == Number(0.5)


def test_a_product_binds_more_tightly_than_a_sum():
    assert parse("1 + A1*3") == Operation("+", Number(1), Operation("*", Cell("A1"), Number(3)))


def test_a_function():
    assert parse("SUM(A1:B3)") == Call("SUM", "A1", "B3")


def test_an_open_bracket():
    with pytest.raises(ValueError):
        parse("(1 + 2")
