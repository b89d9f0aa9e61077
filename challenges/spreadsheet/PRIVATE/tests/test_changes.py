import pytest
from spreadsheet.sheet import CycleError


def test_a_change_reaches_every_cell_that_needs_it(sheet_of):
    sheet = sheet_of(A1=1, A2="=A1+1", A3="=-A2/4")
    assert sheet["A3"] == -0.5
    sheet["A1"] = 7
    assert sheet["A3"] == -2


def test_a_cell_that_is_filled_joins_a_range(sheet_of):
    sheet = sheet_of(B1="=MIN(A1:A3)")
    assert sheet["B1"] == 0
    sheet["A2"] = 4
    assert sheet["B1"] == 4


def test_a_bad_formula_changes_nothing(sheet_of):
    sheet = sheet_of(A1=3)
    with pytest.raises(ValueError):
        sheet["A1"] = "=3+"
    assert sheet["A1"] == 3


def test_a_division_by_zero_can_be_mended(sheet_of):
    sheet = sheet_of(A1="=6/B1", A2="=MAX(A1:A1)")
    with pytest.raises(ZeroDivisionError):
        sheet["A2"]
    sheet["B1"] = 2
    assert sheet["A2"] == 3


def test_a_cycle_through_a_range_can_be_broken(sheet_of):
    sheet = sheet_of(A1=1, A2="=B1", B1="=SUM(A1:A2)", C1="=B1")
    with pytest.raises(CycleError):
        sheet["C1"]
    assert sheet["A1"] == 1
    sheet["A2"] = 5
    assert sheet["C1"] == 6
