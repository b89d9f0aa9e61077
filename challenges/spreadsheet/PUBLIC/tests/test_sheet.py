import pytest
from spreadsheet.sheet import CycleError


def test_a_formula_reads_other_cells(sheet_of):
    assert sheet_of(A1=5, A2="=A1*2 + B9")["A2"] == 10


def test_a_sum(sheet_of):
    assert sheet_of(A1=1, A2=2, B2="=A2*2", C1="=SUM(A1:B2)")["C1"] == 7


def test_a_cycle(sheet_of):
    sheet = sheet_of(A1="=A2", A2="=A1")
    with pytest.raises(CycleError):
        sheet["A1"]
