"""A command to run in the sandbox, and the result of running it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from pipeline import wording
from pipeline.model.files import File
from pipeline.model.limits import Limits
from pipeline.model.outcomes import Verdict
from pipeline.model.streams import Content as Content
from pipeline.model.streams import Source

LOG_SIZE = 16_384
# Files by their path in the work folder. A path that ends in "/" is a folder.
Contents = Mapping[str, Content]
# Files by their path, as in Contents, but they need not be in memory.
Sources = Mapping[str, Source]


def contents(tree: Mapping[str, File]) -> dict[str, Content]:
    return {path: Content(file.read(), file.executable) for path, file in tree.items()}


@dataclass(frozen=True)
class Root:
    """Makes the work folder the run's own, writable root folder: a base, a layer, and then the command's files."""

    # Where an image is mounted in the sandbox. Without one, the base is the host's programs.
    image: str
    layer: Contents
    # The layer's links, with their targets. A path with none is removed from the image, or emptied if it ends in "/".
    links: Mapping[str, str]
    environment: Mapping[str, str]
    # Where the command starts.
    folder: str
    # Whether to bring back the layer as the run leaves it, in place of `collect`.
    is_kept: bool = False


@dataclass(frozen=True)
class Command:
    argv: tuple[str, ...]
    files: Sources
    # These are paths in the work folder. Without `stdout`, the output joins stderr in the log.
    stdin: str | None = None
    stdout: str | None = None
    # The files and folders to bring back. Together they are held to the output limit.
    collect: tuple[str, ...] = ()
    # Whether the stack of each thread may grow as large as memory.
    deep_stack: bool = False
    # The size of a right answer. Files lie in memory, and this many bytes of them do not count as the entry's.
    answer_size: int = 0
    # With pipes: whether the other end sees EOF when this one closes its stdout, or only once it has ended.
    may_close_early: bool = False
    log_size: int = LOG_SIZE
    # Whether to collect what it had written when it ran out of time.
    may_be_late: bool = False
    # Whether it is the organiser's and mostly waits, so that it is sampled less often.
    is_resident: bool = False
    # With a root, `stdin` and `stdout` must be among the files, and an empty `argv` runs nothing.
    root: Root | None = None
    # Whether `argv` names a module of ours, which runs as forking.py describes. Such a run has a log only if it
    # fails, and its sandbox must then not be used again.
    is_forked: bool = False
    # The one among the collected files that may be too large for memory. It comes back as the run's `output`.
    output_file: str | None = None


# Our descriptors, by the number that each gets in the run. The run never gets "meter", a file that its
# sandbox writes its CPU time and its starved time to, as doubles. Anything in the 8 bytes after them stops it.
# Nor does it get "control", a socket whose other end must stay open. Each byte from there is a signal for all of the
# run's processes, and the sandbox answers with the run's status, as text, once it has ended.
Pipes = Mapping[int | str, int]


class Breach(StrEnum):
    """The limit that a run went past."""

    TIME = "time"
    WALL = "wall"
    MEMORY = "memory"
    OUTPUT = "output"
    DISK = "disk"
    PROCESSES = "processes"

    @property
    def verdict(self) -> Verdict:
        return {
            Breach.TIME: Verdict.TIME_LIMIT,
            Breach.WALL: Verdict.TIME_LIMIT,
            Breach.MEMORY: Verdict.MEMORY_LIMIT,
            Breach.OUTPUT: Verdict.OUTPUT_LIMIT,
            Breach.DISK: Verdict.OUTPUT_LIMIT,
            Breach.PROCESSES: Verdict.RUNTIME_ERROR,
        }[self]

    def explain(self, limits: Limits) -> str:
        return {
            Breach.TIME: f"It used more than {limits.time:g} s of CPU time.",
            Breach.WALL: f"It was still running, or waiting, after {limits.wall:g} s.",
            Breach.MEMORY: f"It used more than {wording.size(limits.memory)} of memory.",
            Breach.OUTPUT: f"It wrote more than {wording.size(limits.output)} of output.",
            Breach.DISK: f"It wrote more than {wording.size(limits.disk)}, or too many files.",
            Breach.PROCESSES: f"It had more than {limits.processes} processes and threads.",
        }[self]


@dataclass(frozen=True)
class Run:
    breach: Breach | None
    # The exit status, or minus the signal that ended it.
    status: int
    cpu: float
    wall: float
    log: bytes
    # The files that were collected. There are none after a breach, unless the command may be late.
    files: Contents
    # When it ended by the monotonic clock, to tell which of two runs ended first.
    ended: float = 0.0
    # Whether it finished just past its CPU limit. Timing is noisy, so that is worth one more try.
    is_near_miss: bool = False
    # How long it waited for a core.
    starved: float = 0.0
    # If this run is the second try after a near miss, the seconds that the first took.
    earlier: float = 0.0
    # The links of a root's layer, if that is kept.
    links: Mapping[str, str] = field(default_factory=dict)
    # The end of a log that was too long to keep, which is where a crash gives its reason.
    log_end: bytes = b""
    # The command's `output_file`, if that was collected. It is not among the `files`.
    output: Source | None = None
    # The most bytes that its largest process held. Linux counts the runner's own few MiB for a process that it starts.
    memory: int = 0
    # The size of a log that was too long to keep.
    logged: int = 0

    @property
    def seconds(self) -> float:
        """How long it would have taken with a core to itself."""
        return self.earlier + max(self.cpu, self.wall - self.starved)


class Sprint(NamedTuple):
    """The runs of one command on the first of several inputs."""

    runs: list[Run]
    # Whether the next run was started and given up, since it was not quick and small.
    is_cut_short: bool
