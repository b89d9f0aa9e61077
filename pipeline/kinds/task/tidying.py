"""Gives a test the bytes that it would have if it had been saved as Unix text."""

import codecs
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial

from cachetools import LRUCache, cached

from pipeline.model.files import File, blob_id_of
from pipeline.model.streams import SMALL, Content, Source, Stream

# Old DOS programs end a text file with this byte.
_DOS_END = b"\x1a"
_TEXT = b"\t\n\v\f\r\x1b" + bytes(range(0x20, 0x100))


@dataclass(frozen=True)
class Tidying:
    """How a task's inputs, or its answers, are read."""

    is_raw: bool = False
    # Whether a last line that has no line end gets one.
    ends_last_line: bool = False

    def apply(self, file: File) -> Source:
        """Returns text with LF line ends and no byte-order mark. Binary data is returned as it is."""
        if file.size > SMALL:
            size = None if self.is_raw else _new_size_of_large(self, file)
            return file if size is None else Stream(size, partial(self._tidied, file))
        content = Content(file.read())
        return content if self.is_raw or self.new_size(content) is None else Content(b"".join(self._tidied(content)))

    def changes(self, file: File) -> bool:
        return self.apply(file) is not file if file.size > SMALL else self.new_size(file) is not None

    def new_size(self, source: Source) -> int | None:
        """Returns the size that tidying gives the source, or None if it stays as it is."""
        if not self._finds_something(source):
            return None
        size = 0
        for piece in self._tidied(source):
            if is_binary(piece):
                return None
            size += len(piece)
        return size

    def _finds_something(self, source: Source) -> bool:
        last = b""
        for piece in source.pieces():
            if b"\r" in piece or (not last and piece.startswith(codecs.BOM_UTF8)):
                return True
            last = piece[-1:]
        return last == _DOS_END or (self.ends_last_line and _is_unended(last))

    def _tidied(self, source: Source) -> Iterator[bytes]:
        held, last = b"", b""
        for number, piece in enumerate(source.pieces()):
            text = held + piece if number else piece.removeprefix(codecs.BOM_UTF8)
            # What these last bytes become depends on what follows them.
            ready = text.removesuffix(_DOS_END).removesuffix(b"\r").removesuffix(b"\r")
            held = text[len(ready) :]
            if ready:
                yield (last := _with_unix_line_ends(ready))
        if held := held.removesuffix(_DOS_END):
            yield _with_unix_line_ends(held)
        elif self.ends_last_line and _is_unended(last):
            yield b"\n"


def _with_unix_line_ends(text: bytes) -> bytes:
    # Text that was converted twice has two carriage returns on each line.
    for line_end in (b"\r\n", b"\r\n", b"\r"):
        if b"\r" in text:
            text = text.replace(line_end, b"\n")
    return text


@cached(LRUCache(10_000), key=lambda tidying, file: (tidying, file.id), lock=threading.Lock())
def _new_size_of_large(tidying: Tidying, file: File) -> int | None:
    """Returns `new_size`, and remembers it, which spares each later attempt a reading of the whole file."""
    return tidying.new_size(file)


def as_unix_text(file: File) -> File:
    """Returns a sample as teams get it."""
    text = Tidying().apply(file)
    return File(blob_id_of(text.pieces(), text.size), text.size, text.pieces)


def like_samples(samples: Iterable[File]) -> Tidying:
    """Returns the tidying that ends each last line only if every sample does, since teams go by the samples."""
    last_pieces = (b"".join(deque(Tidying().apply(file).pieces(), maxlen=1)) for file in samples)
    are_unended = [_is_unended(piece) for piece in last_pieces]
    return Tidying(ends_last_line=bool(are_unended) and not any(are_unended))


def is_binary(content: bytes) -> bool:
    return bool(content.translate(None, _TEXT))


def _is_unended(text: bytes) -> bool:
    return bool(text) and not text.endswith(b"\n")
