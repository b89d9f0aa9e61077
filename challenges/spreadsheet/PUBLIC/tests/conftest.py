import pytest
from spreadsheet.sheet import Sheet


@pytest.fixture
def sheet_of():
    """Gives a function that makes a sheet, as in sheet_of(A1=2, A2="=A1*3")."""

    def make(**cells):
        sheet = Sheet()
        for address, content in cells.items():
            sheet[address] = content
        return sheet

    return make
