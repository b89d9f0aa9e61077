"""Which private files of a debug challenge would give something away if a public file copied them."""

import codecs
import posixpath
from collections.abc import Iterator, Sequence

from pipeline.kinds.debug.layout import Case, Layout
from pipeline.kinds.privacy import copy_problem, words_of
from pipeline.model.files import File, Tree


def secrets(layout: Layout, unseen: Sequence[Case]) -> Tree:
    """Returns the fixed sources that differ from the bugged ones, and the `unseen` answers that teams lack."""
    bugged = layout.bugged
    # After a fix of spacing alone, the bugged file would pass for a copy. `copied_spacing_fixes` covers those.
    found = {
        path: file
        for path, file in layout.fixed.items()
        if path not in bugged or words_of(file) != words_of(bugged[path])
    }
    shown = {words_of(file) for case in layout.public for file in (case.expected, *case.given.values())}
    data_names = {words_of(file): posixpath.basename(path) for path, file in layout.harness.items()}
    for case in unseen:
        answer = words_of(case.expected)
        if answer not in shown and not (answer in data_names and _may_print(data_names[answer], case, layout)):
            found[f"tests/{case.name}.res"] = case.expected
    # A link to a public file says that it is no secret.
    return Tree({path: f for path, f in found.items() if not (f.origin or "").startswith("PUBLIC/")}).at("PRIVATE")


def copied_spacing_fixes(layout: Layout) -> Iterator[str]:
    """Yields a problem for each public copy of a source whose fix changes only spacing, such as Python's indents."""
    for path, fixed in layout.fixed.items():
        bugged = layout.bugged.get(path)
        if bugged and words_of(fixed) == words_of(bugged) and (lines := _lines_of(fixed)) != _lines_of(bugged):
            for public, file in (layout.harness | layout.bugged).items():
                if _lines_of(file) == lines and file.origin != f"PRIVATE/{path}":
                    yield copy_problem(public, f"PRIVATE/{path}")


def _lines_of(file: File) -> list[bytes]:
    """Returns the lines that are not blank, with their indents."""
    return [line.rstrip() for line in file.read().removeprefix(codecs.BOM_UTF8).splitlines() if line.strip()]


def _may_print(name: str, case: Case, layout: Layout) -> bool:
    """Returns whether the test's input or the program names this data file, which may then rightly be the answer."""
    return any(_holds(file, name.encode()) for file in (*case.given.values(), *layout.fixed.values()))


def _holds(file: File, word: bytes) -> bool:
    text = b""
    return any(word in (text := text[-len(word) :] + piece) for piece in file.pieces())
