"""`dome demo`: a throwaway contest of the bundled challenges."""

import asyncio
import random
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from pipeline import bundled
from pipeline.contest.challenges import open_challenge
from pipeline.contest.config import Config
from pipeline.demo import samples, simulation
from pipeline.gateway.addresses import Addresses
from pipeline.jury.desk import JuryDesk
from pipeline.repos import workspace
from pipeline.repos.folders import read_folder
from pipeline.server import host, wiring
from pipeline.server.bind_address import Address
from pipeline.state.contest_state import ContestState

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

# The task's own 100 would outweigh any system.
[challenges.rations]
points = 25

# Short duels and battles, so that they fit in a round on two cores.
[challenges.sweepers]
players = 2
configs.turns = 60

[challenges.ballast]
iter_cap = 24
limits.time = "0.5s"
"""


def run(port: int, say: Callable[..., None]) -> None:
    """Runs the demo until a signal stops it. `say` prints lines for the visitor."""
    host.check_programs()
    systems, others = at_hand()
    with tempfile.TemporaryDirectory(prefix="dome-demo-") as scratch:
        root = Path(scratch)
        contest = root / "contest"
        host.tell(f"Setting up {len(systems)} systems, and {', '.join(path.name for path in others)}.")
        files = {"contest.toml": _CONFIG, "teams.csv": "\n".join(["name", "You", *_RIVALS])}
        workspace.create(contest, files, is_sample=True)
        samples.add(contest, [*systems, *others])

        async def play(state: ContestState, jury: JuryDesk, access: Addresses) -> None:
            logins = state.logins
            await jury.start()
            say(
                "",
                *left_out(),
                f"Scoreboard: {access.url}",
                "",
                "Your dome is losing air. In another terminal:",
                "",
                f"  git clone {access.clone_url('you', logins['you'].token)}",
                "",
                "Fix you/oxygen/src first, then commit and `git push`. A round closes every 15 seconds.",
                f"The jury's view: dome -C {contest} status",
                "Ctrl-C ends the demo and deletes it.",
                "",
            )
            rivals = (
                simulation.play(
                    name,
                    access.clone_url(name.lower(), logins[name.lower()].token),
                    root / name,
                    _plan(n, systems, others),
                    3 + 6 * n,
                )
                for n, name in enumerate(_RIVALS)
            )
            await asyncio.gather(*rivals)

        wiring.serve(contest, wiring.Options(Address("127.0.0.1", port)), play)


def at_hand(has: samples.Has = samples.is_installed) -> tuple[list[Path], list[Path]]:
    """Returns the bundled systems that this machine can run, and a task, an arena and a battle that it can."""
    # The course's assignment would have to fetch its libraries first.
    usable = [path for path in bundled.challenges() if path != bundled.ASSIGNMENT and not samples.lacking(path, has)]
    systems = [path for path in bundled.systems() if path in usable]
    others = {
        open_challenge(read_folder(path), path.name, Config(title=path.name)).kind_name: path
        for path in usable
        if path not in systems
    }
    return systems, list(others.values())


def left_out(has: samples.Has = samples.is_installed) -> Iterator[str]:
    needs = {path.name: samples.lacking(path, has) for path in bundled.systems()}
    if missing := [f"{name} (needs {', '.join(programs)})" for name, programs in needs.items() if programs]:
        yield f"Left out: {', '.join(missing)}."
        yield "Install those under /usr, or run `dome init --demo DIR`: that contest fetches them from conda-forge."
        yield ""


def _plan(seat: int, systems: list[Path], others: list[Path]) -> list[Path]:
    """Returns a rival's challenges in order. Each rival begins elsewhere, so every kind is in play at once."""
    first, *rest = random.Random(seat).sample(systems, len(systems))
    opening = [first, *others]
    turn = seat % len(opening)
    return [*opening[turn:], *opening[:turn], *rest]
