"""Reads CSV as spreadsheets and other programs save it: with any separator, and with titles or empty rows."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

from pipeline.model.errors import BadInput
from pipeline.parsing.settings import read_text

_SEPARATORS = ",;\t:"
_WORKBOOKS = (".xlsx", ".xls", ".ods", ".numbers")
_BYTE_ORDER_MARK = "\ufeff"


class Row(NamedTuple):
    # Counted from 1, as a spreadsheet does.
    number: int
    cells: list[str]


@dataclass(frozen=True)
class Sheet:
    """The rows of a CSV file, with what it takes to write the file back with some cells changed."""

    headings: list[str]
    # The rows below the headings that are not empty, each with a cell for every heading.
    rows: list[Row]
    # The number of the row that has the headings.
    header_number: int
    separator: str
    # Every row as the file has it, with its quotes and its line end.
    texts: list[str]
    has_byte_order_mark: bool

    def with_cells(self, changes: Mapping[int, Mapping[int, str]]) -> bytes:
        """Returns the file with other text in some cells, by row number and column. Every other byte stays."""
        texts = (
            _with_cells(text, self.separator, changes[number]) if number in changes else text
            for number, text in enumerate(self.texts, 1)
        )
        return ((_BYTE_ORDER_MARK if self.has_byte_order_mark else "") + "".join(texts)).encode()


def read_sheet(content: bytes, where: str, is_header: Callable[[Sequence[str]], object]) -> Sheet | None:
    """Reads the rows below the first that `is_header`. Returns None if there is no such row."""
    if where.lower().endswith(_WORKBOOKS):
        raise BadInput(f"{where} is a workbook. Save it as CSV UTF-8, and use that file.")
    text = read_text(content, where)
    # The separator is the one that brings out a header, and in it the most columns.
    found = [(header, separator) for separator in _SEPARATORS if (header := _header(text, separator, is_header))]
    if not found:
        return None
    # Moodle can separate by colons, but so does a title such as "Sorted by: name".
    header, separator = max(found, key=lambda each: (each[1] != ":", len(each[0].cells), -each[0].number))
    rows, texts, width = [], [], len(header.cells)
    for row, saved in _rows(text, where, separator):
        texts.append(saved)
        if row.number <= header.number or not "".join(row.cells).strip():
            continue
        if "".join(row.cells[width:]).strip():
            advice = f"If a name holds a {separator!r}, put it in double quotes."
            raise BadInput(f"{where}, row {row.number}: there are more cells than headings. {advice}")
        rows.append(Row(row.number, [*row.cells, *[""] * width][:width]))
    return Sheet(header.cells, rows, header.number, separator, texts, content.startswith(_BYTE_ORDER_MARK.encode()))


def plain_heading(heading: str) -> str:
    """Returns a heading in lower case, with one underscore between its words."""
    return "_".join(heading.lower().replace("_", " ").split())


def _header(text: str, separator: str, is_header: Callable[[Sequence[str]], object]) -> Row | None:
    """Returns the header, if this separator brings one out among the first rows."""
    rows = islice(_reader(text[:100_000], separator, strict=False), 20)
    return next((Row(number, cells) for number, cells in enumerate(rows, 1) if is_header(cells)), None)


def _reader(text: str, separator: str, strict: bool) -> Any:
    return csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True, strict=strict)


def _rows(text: str, where: str, separator: str) -> Iterator[tuple[Row, str]]:
    """Yields each row with its text, which has several lines if a cell does."""
    lines = io.StringIO(text, newline="").readlines()
    reader = _reader(text, separator, strict=True)
    number = start = 0
    try:
        for number, cells in enumerate(reader, 1):
            yield Row(number, cells), "".join(lines[start : reader.line_num])
            start = reader.line_num
    except csv.Error as error:
        raise BadInput(f"{where}, row {number + 1}: {error}. Check the double quotes there.") from None


def _with_cells(text: str, separator: str, changes: Mapping[int, str]) -> str:
    row = text.rstrip("\r\n")
    cells = re.findall(rf'( *"(?:[^"]|"")*"|[^{separator}]*){separator}', row + separator)
    cells += [""] * (max(changes) + 1 - len(cells))
    for column, cell in changes.items():
        needs_quotes = cells[column].startswith('"') or re.search(rf'["\r\n{separator}]', cell)
        cells[column] = '"' + cell.replace('"', '""') + '"' if needs_quotes else cell
    return separator.join(cells) + text[len(row) :]
