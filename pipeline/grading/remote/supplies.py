"""One job's files and builds on a worker: from the cache by their hash, or else from the server."""

import threading
from collections.abc import Callable, Iterator, Mapping
from itertools import dropwhile

from pipeline.grading.cache import BuildCache, DiskCache
from pipeline.grading.inventory import our_places
from pipeline.grading.machines import Declined, toolchains_of
from pipeline.grading.packing import unpack
from pipeline.grading.remote.cluster import BATCH, Message, next_batch
from pipeline.model.files import blob_id_of
from pipeline.model.streams import Content, ScratchFile, Source, opened
from pipeline.sandbox.runs import Contents


class Supplies:
    """Gives one job its files and builds, in that job's threads. `ask` blocks until the server answers.

    Builds pass through the server, so that an entry is built once however many machines run it. But a build may hold
    the path of a toolchain, so it stays here unless that is the same in the server's `places`.
    """

    def __init__(
        self,
        text: str,
        ask: Callable[[Message], bytes],
        tell: Callable[[Message], None],
        files: DiskCache,
        builds: BuildCache,
        places: Mapping[str, str],
    ) -> None:
        self.job, self._sizes = unpack(text, self._read)
        used = ["python", "cache"] if any(toolchains_of(self.job)) else ["python"]
        self._shares_builds = all(places[name] == our_places()[name] for name in used)
        self._ask, self._tell, self._files, self._builds = ask, tell, files, builds
        self._turn = threading.Lock()
        # The files and builds that the job could not get, each with the reason. It may have blamed the entry for that.
        self.lacks: dict[str, str] = {}

    def get(self, key: str) -> Contents | None:
        self.lacks[key] = "What was built before does not build here."
        if key not in self._builds.entries and self._shares_builds and (build := self._download({"build": key})).size:
            self._builds.entries.write_pieces(key, build)
        if (files := self._builds.get(key)) is not None:
            self.lacks.pop(key, None)
        return files

    def put(self, key: str, files: Contents) -> None:
        self._builds.put(key, files)
        if self._shares_builds and (pieces := self._builds.entries.read_pieces(key)):
            with self._turn:
                while len(batch := next_batch(pieces)) >= BATCH:
                    self._ask({"built": key, "batch": batch})
                self._tell({"built": key, "batch": batch})

    def _read(self, blob: str) -> Iterator[bytes]:
        try:
            yield from self._files.read_pieces(blob) or self._obtain(blob).pieces()
        except Exception as error:
            self.lacks[blob] = f"A file could not be read: {error}"
            raise

    def _obtain(self, blob: str) -> Source:
        """Fetches a file, and as many of the next missing ones as fit in a batch. A job may stop early."""
        room, wanted = BATCH - self._sizes[blob], [blob]
        for each in list(dropwhile(blob.__ne__, self._sizes))[1:] if room > 0 else []:
            if self._sizes[each] <= room and each not in self._files:
                room -= self._sizes[each]
                wanted.append(each)
        with opened(joined := self._download({"files": wanted})) as stream:
            contents = {each: Content(stream.read(self._sizes[each])) if room >= 0 else joined for each in wanted}
        for each, content in contents.items():
            if blob_id_of(content.pieces(), content.size) != each:
                raise Declined(f"What came as the file {each} has another hash.")
            self._files.write_pieces(each, content)
        return contents[blob]

    def _download(self, question: Message) -> Source:
        with self._turn:
            if len(batch := self._ask(question)) < BATCH:
                return Content(batch)
            scratch = ScratchFile([batch])
            while len(batch) >= BATCH:
                scratch.extend([batch := self._ask({"more": True})])
            return scratch
