"""CSV that is safe to open in a spreadsheet."""

import csv
import io
from collections.abc import Mapping, Sequence


def joined(*parts: Mapping[str, object]) -> dict[str, object]:
    """Returns the parts as one row. A heading that is taken already gets an asterisk."""
    row: dict[str, object] = {}
    for part in parts:
        for heading, cell in part.items():
            while heading in row:
                heading += "*"
            row[heading] = cell
    return row


def as_csv(rows: Sequence[Mapping[str, object]]) -> bytes:
    """Returns the rows as CSV, with the byte-order mark by which Excel knows UTF-8."""
    headings = list(dict.fromkeys(heading for row in rows for heading in row))
    text = io.StringIO()
    # Text is always quoted, since some spreadsheets would also split it at a semicolon.
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(map(inert, headings))
    writer.writerows([inert(row.get(heading)) for heading in headings] for row in rows)
    return text.getvalue().encode("utf-8-sig", errors="replace")


def inert(cell: object) -> object:
    """Returns the cell, with an apostrophe before text that would be read as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell
