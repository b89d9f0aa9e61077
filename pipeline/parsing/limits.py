"""The limits that an organiser sets: on a challenge's runs, and on a push."""

from pipeline.model.limits import MIB, Limits
from pipeline.parsing.settings import Bytes, Count, Seconds, Settings

# The bytes that a build may leave, besides its program's static arrays. They all pass through the server's memory.
MAX_BUILT = 64 * MIB
_MOST_ARRAYS = 512 * MIB


class LimitSettings(Settings):
    """The [limits] table of a challenge's settings."""

    time: Seconds = 3.0
    wall: Seconds | None = None
    memory: Bytes = 512 * MIB
    output: Bytes = 16 * MIB
    disk: Bytes = 128 * MIB
    processes: Count = 256
    build_time: Seconds = 60.0
    build_memory: Bytes = 2048 * MIB
    build_output: Bytes | None = None

    def for_tests(self) -> Limits:
        wall = self.wall or 2 * self.time + 2
        return Limits(self.time, wall, self.memory, self.output, self.disk, self.processes)

    def for_builds(self) -> Limits:
        # An array with a first value, as in `int a[50000000] = {1}`, lies whole in the binary, and in an object file.
        output = self.build_output or MAX_BUILT + min(self.memory, _MOST_ARRAYS)
        disk = max(self.disk, 256 * MIB, 2 * output)
        return Limits(self.build_time, self.build_time, self.build_memory, output, disk, max(self.processes, 256))


class PushLimits(Settings):
    """The [push] table of contest.toml."""

    file_size: Bytes = 10 * MIB
    files: Count = 10_000
    tree_size: Bytes = 100 * MIB
    depth: Count = 24
    upload_size: Bytes = 50 * MIB
    repository_size: Bytes = 500 * MIB
    per_minute: Count = 30
