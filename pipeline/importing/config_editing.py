"""Changes values in contest.toml, and keeps every comment and all else as it was typed."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from decimal import Decimal
from typing import Any

import tomlkit
from tomlkit.items import Comment, InlineTable, Table, Trivia

from pipeline.contest.config import CONFIG
from pipeline.model.errors import BadInput
from pipeline.parsing.settings import read_text, read_toml


def flattened(values: Mapping[str, Any]) -> dict[str, Any]:
    """Returns the values of a TOML document by their dotted keys."""
    found: dict[str, Any] = {}
    for key, value in values.items():
        inner = flattened(value) if isinstance(value, dict) else {"": value}
        found |= {f"{key}.{rest}" if rest else key: each for rest, each in inner.items()}
    return found


def as_typed(value: object) -> str:
    return str(_item(value).as_string())


def edited(content: bytes, changes: Mapping[str, Any]) -> bytes:
    """Returns the file with those values, which are given by dotted keys. A value of None removes its key."""
    if not changes:
        return content
    text = read_text(content, CONFIG)
    document = tomlkit.parse(text.replace("\r\n", "\n").removesuffix("\n") + "\n")
    for key, value in changes.items():
        *path, name = key.split(".")
        table = _table_at(document, path)
        with _above_closing_comments(table):
            if value is not None:
                table[name] = _item(value)
                continue
            comment = getattr(getattr(table[name], "trivia", None), "comment", "")
            line = f"# {name} = {as_typed(table[name])}  {comment}"
            del table[name]
        if comment and isinstance(table, Table):
            with _above_closing_comments(table):
                table.add(Comment(Trivia(comment=line)))
    result = tomlkit.dumps(document)
    _require_meant(content, result.encode(), changes)
    return (result.replace("\n", "\r\n") if "\r\n" in text else result).encode()


def _require_meant(before: bytes, after: bytes, changes: Mapping[str, Any]) -> None:
    """Raises BadInput unless just those changes were made. In an odd layout, a key may land in a wrong table."""
    meant = {**flattened(read_toml(before, CONFIG)), **changes}
    with suppress(BadInput):
        if flattened(read_toml(after, CONFIG)) == {key: value for key, value in meant.items() if value is not None}:
            return
    raise BadInput(f"{CONFIG} is laid out so that settings cannot be added. Give each of its tables a [heading].")


def _item(value: object) -> Any:
    return tomlkit.value(f"{value:f}") if isinstance(value, Decimal) else tomlkit.item(value)


def _table_at(document: tomlkit.TOMLDocument, path: list[str]) -> Any:
    """Returns the table at that path, and makes it if need be."""
    table: Any = document
    # A heading within a key such as `resources.oxygen.loss` would capture the settings after it.
    is_dotted = any(key and key.is_dotted() and [key.key] == path[:1] for key, _ in document.body)
    for name in path:
        if name not in table:
            if is_dotted or isinstance(table, InlineTable) or name == "limits":
                with _above_closing_comments(table):
                    table[name] = tomlkit.inline_table()
            else:
                table[name] = tomlkit.table(is_super_table=table is document and len(path) > 1)
        table = table[name]
    return table


@contextmanager
def _above_closing_comments(table: object) -> Iterator[None]:
    """Has new keys follow a table's last one. The comments after that are often examples of other tables."""
    body = table.value.body if isinstance(table, Table) else []
    end = max((place + 1 for place, (key, _) in enumerate(body) if key), default=0)
    closing = body[end:]
    del body[end:]
    yield
    body += closing
