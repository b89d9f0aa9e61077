"""The commands that people wait for."""

from statistics import median

from tests.benchmarks.stage import contest_of, timed
from tests.support.commands import dome
from tests.support.servers import Server


def measure(scratch, challenges):
    print("\nCommands, median of 5 (no targets)")
    folder = contest_of(scratch / "contest", {path.name: path for path in challenges}, ["Otters"])
    name = challenges[0].name
    source = folder / "challenges" / name / "PRIVATE"
    server = Server(folder)
    print(f"  {'serve, until it answers (once)':<30} {timed(server.launch) * 1000:6.0f} ms")
    try:
        for label, argv in {
            "--help": ["--help"],
            "status": ["status"],
            f"grade {name} --no-cache": ["grade", name, source, "--no-cache"],
            f"check {name}": ["check", name],
        }.items():
            print(f"  {label:<30} {median(timed(dome, folder, *argv) for _ in range(5)) * 1000:6.0f} ms")
    finally:
        server.stop()
    return []
