def test_a_long_chain(sheet_of):
    sheet = sheet_of(A1=1, **{f"A{row + 1}": f"=A{row}+1" for row in range(1, 5000)})
    assert sheet["A5000"] == 5000


def test_a_cell_that_is_needed_in_many_ways(sheet_of):
    sheet = sheet_of(A1=1, **{f"A{row + 1}": f"=A{row}+A{row}" for row in range(1, 51)})
    assert sheet["A51"] == 2**50
