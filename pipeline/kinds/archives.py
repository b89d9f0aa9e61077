"""Reads the files in a zip, with limits on their number and size. Nothing is ever unpacked to disk."""

import errno
import lzma
import stat
import zipfile
import zlib
from collections.abc import Iterator
from functools import partial
from weakref import WeakValueDictionary

from pipeline import wording
from pipeline.model.errors import BadInput
from pipeline.model.files import File, Tree, blob_id_of
from pipeline.model.limits import MIB
from pipeline.model.streams import ScratchFile, pieces_of

MAX_FILES = 50_000
MAX_FILE = 256 * MIB
MAX_TOTAL = 2048 * MIB
# The zips that are in use, by their ids. All versions of a contest that have one share it.
_in_use: WeakValueDictionary[str, "_Archive"] = WeakValueDictionary()


def read_zip(file: File, where: str, with_modes: bool = False) -> Tree:
    """Returns the zip's files. They are all plain, unless `with_modes` lets them be links or executable."""
    try:
        archive = _in_use.get(file.id) or _in_use.setdefault(file.id, _Archive(file, where))
    except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, ValueError, OSError) as error:
        # A bad offset, and bad data in bzip2, come as an OSError. Any other OSError is the host's, or git's.
        if isinstance(error, OSError) and error.errno != errno.EINVAL and str(error) != "Invalid data stream":
            raise
        raise BadInput(f"{where} cannot be read as a zip: {error}. Zip it again, with no password.") from None
    return archive.files(with_modes)


class _Archive:
    """A zip whose members have been checked and named. It is copied to disk, since git cannot seek in a file."""

    def __init__(self, file: File, where: str) -> None:
        self._scratch = ScratchFile(file.pieces())
        self._zip = zipfile.ZipFile(self._scratch.file)
        self._members: dict[str, tuple[str, zipfile.ZipInfo]] = {}
        members = [member for member in self._zip.infolist() if not member.is_dir()]
        if len(members) > MAX_FILES or sum(member.file_size for member in members) > MAX_TOTAL:
            raise BadInput(
                f"{where} may hold {MAX_FILES} files and {wording.size(MAX_TOTAL)} at most. Use fewer tests."
            )
        for member in members:
            path = member.filename.replace("\\", "/").removeprefix("./")
            if path.startswith("/") or ".." in path.split("/") or wording.printable(path) != path:
                raise BadInput(f"{where} holds {wording.clip(path)}, which is not a path inside it. Zip it again.")
            if member.file_size > MAX_FILE:
                raise BadInput(f"{where}: {path} is over {wording.size(MAX_FILE)}, the limit for a test. Shrink it.")
            if not path.startswith("__MACOSX/"):
                self._members[path] = blob_id_of(self._read(member), member.file_size), member

    def files(self, with_modes: bool) -> Tree:
        def file(blob: str, member: zipfile.ZipInfo) -> File:
            mode = member.external_attr >> 16 if with_modes else 0
            is_link = stat.S_ISLNK(mode)
            is_executable = bool(mode & stat.S_IXUSR) and not is_link
            return File(blob, member.file_size, partial(self._read, member), is_executable, is_link)

        return Tree({path: file(*each) for path, each in self._members.items()})

    def _read(self, member: zipfile.ZipInfo) -> Iterator[bytes]:
        with self._zip.open(member) as stream:
            yield from pieces_of(stream)
            if stream.tell() != member.file_size:
                raise zipfile.BadZipFile(f"{wording.clip(member.filename)} is shorter than it says")
