"""`dome demo`: a throwaway contest of the bundled challenges."""

import asyncio
import shutil
import tempfile
from pathlib import Path

from pipeline import bundled
from pipeline.cli import host, serve, simulation, terminal
from pipeline.cli.listening import Address
from pipeline.gateway.access import Access
from pipeline.repos import workspace
from pipeline.rounds.live import Live

_RIVALS = ("Otters", "Herons", "Lynxes", "Moths", "Narwhals")
_CONFIG = """\
title = "Demo Dome"

[schedule]
rounds = 180
round_length = "15s"

# Slow enough to leave a newcomer 25 minutes of air.
[resources.oxygen]
loss = 10

[resources.energy]
loss = 8
"""


def run(port: int) -> None:
    host.check_programs()
    with tempfile.TemporaryDirectory(prefix="dome-demo-") as scratch:
        root = Path(scratch)
        contest = root / "contest"
        workspace.create(contest, {"contest.toml": _CONFIG, "teams.csv": "\n".join(["name", "You", *_RIVALS])})
        for challenge in bundled.systems():
            origin = root / "origins" / challenge.name
            shutil.copytree(challenge, origin, symlinks=True, ignore=shutil.ignore_patterns("__pycache__", "out"))
            workspace.create(origin, {})
            workspace.add_submodule(contest, str(origin), f"challenges/{challenge.name}", lambda _: None)

        async def play(live: Live, access: Access) -> None:
            await live.start()
            terminal.say(
                "",
                f"Scoreboard: {access.url}",
                "",
                "Your dome is losing air. In another terminal:",
                "",
                f"  git clone {access.clone_url('you')}",
                "",
                "Fix you/oxygen/src first, then commit and `git push`. A round closes every 15 seconds.",
                f"The jury's view: dome -C {contest} status",
                "Ctrl-C ends the demo and deletes it.",
                "",
            )
            clones = [(name, access.clone_url(name.lower()), root / name) for name in _RIVALS]
            await asyncio.gather(*(simulation.play(*clone, pace=2 + 7 * n) for n, clone in enumerate(clones)))

        serve.run(contest, serve.Options(Address("127.0.0.1", port)), play)
