import pytest
from nodes import Call, Cell, Negation, Number, Operation
from spreadsheet.addresses import expand_range, format_address, parse_address
from spreadsheet.formulas import parse


@pytest.mark.parametrize(("letters", "column"), [("Z", 26), ("AZ", 52), ("ZZ", 702), ("AAA", 703)])
def test_where_the_letters_carry(letters, column):
    assert parse_address(f"{letters}40") == (column, 40)
    assert format_address(column, 40) == f"{letters}40"


def test_what_is_no_address():
    for text in ("", "A", "a1", "A0", "A01", "A1B", "A1\n"):
        with pytest.raises(ValueError):
            parse_address(text)


def test_a_range_from_any_corner():
    assert expand_range("AA9", "Z10") == ["Z9", "AA9", "Z10", "AA10"]


def test_from_left_to_right():
    assert parse("8-2-1") == Operation("-", Operation("-", Number(8), Number(2)), Number(1))


def test_signs_and_brackets():
    assert parse("--(B2)*2") == Operation("*", Negation(Negation(Cell("B2"))), Number(2))


def test_spaces():
    assert parse(" MAX ( A1 : C3 ) ") == Call("MAX", "A1", "C3")


def test_what_is_no_formula():
    for text in ("", "1 2", "1+", "1)", "SUM(A1)", "SUM(A1:", "MEAN(A1:A2)", "A0", "2^3"):
        with pytest.raises(ValueError):
            parse(text)
