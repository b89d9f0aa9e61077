"""`dome battle`, which sets generators against solvers."""

import time
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pipeline import wording
from pipeline.cli import lookup, playing, terminal
from pipeline.kinds.fightable import ROLES, Campaign, Entrant, Fight, Fightable
from pipeline.model.errors import BadInput
from pipeline.model.files import Tree
from pipeline.repos.folders import read_file

_PROGRESS_SECONDS = 1.0
# What was typed after --generators, --solvers and --team_names, by flag. Each is a list with commas.
_Lineup = Mapping[str, str | None]


class _Progress:
    """Reports the latest fight on stderr, once in a while."""

    def __init__(self, is_verbose: bool, is_silent: bool) -> None:
        self._pause = 0 if is_verbose else _PROGRESS_SECONDS
        self._next_report = float("inf") if is_silent else 0.0
        self._count = 0

    def __call__(self, fight: Fight) -> None:
        self._count += 1
        if time.monotonic() >= self._next_report:
            self._next_report, fought = time.monotonic() + self._pause, fight.fought
            end = f"the {fought.fault.role} fails" if fought.fault else f"score {fought.score:g}"
            where = f"{fight.solver} solving for {fight.generator}, round {fight.round}, size {fought.size}"
            terminal.complain(f"Fight {self._count}: {where}: {end}")


def run(
    folder: Path,
    name: str,
    lineup: _Lineup,
    flags: Mapping[str, Any],
    config: Path | None,
    jobs: int | None,
    verbose: bool,
    silent: bool,
    as_json: bool,
) -> int:
    path = lookup.challenge_folder(folder, name)
    if not isinstance(lookup.challenge(path).kind, Fightable):
        raise BadInput(f"{name} has no battles. Use `dome grade` or `dome match`.")
    challenge = lookup.challenge(path, {key: value for key, value in flags.items() if value is not None})
    kind = challenge.kind
    assert isinstance(kind, Fightable)
    fightable = kind.configured(str(config), read_file(str(config)).read()) if config else kind
    teams = _teams(path, lineup, fightable.teams())
    entrants = [Entrant(team, *map(_program, paths, ROLES)) for team, paths in teams.items()]
    secrets = [folder, path, *(each for paths in teams.values() for each in paths)]
    tell = _Progress(verbose, silent)
    done = playing.play(challenge, secrets, lambda run: fightable.battle(entrants, run, tell), as_json, jobs)
    for team, notes in done.unbuilt.items():
        terminal.complain(f"Team {team} does not build, and is left out:", *(f"  {note}" for note in notes))
    (_print_json if as_json else _print)(done)
    return 1 if done.unbuilt else 0


def _teams(task: Path, lineup: _Lineup, own: Mapping[str, tuple[str, str]]) -> dict[str, tuple[Path, Path]]:
    """Returns each team's generator and solver. Where a list of programs is left out, each team has the task's own."""
    lists = {flag: [item.strip() for item in text.split(",")] for flag, text in lineup.items() if text is not None}
    if own and not lists:
        return {team: (task / generator, task / solver) for team, (generator, solver) in own.items()}
    if len(sizes := {*map(len, lists.values())} or {1}) > 1:
        counts = ", ".join(f"{flag} has {len(items)}" for flag, items in lists.items())
        raise BadInput(f"{counts}. Give each of them one item for each team.")
    if empty := [flag for flag, items in lists.items() if not all(items)]:
        raise BadInput(f"{empty[0]} has an empty item. Remove the stray comma.")
    names = lists.get("--team_names") or list(map(str, range(sizes.pop())))
    if twice := [team for team, count in Counter(names).items() if count > 1]:
        raise BadInput(f"--team_names has {twice[0]} twice. Give each team a name of its own.")
    generators, solvers = (lists.get(f"--{role}s") or [str(task / role)] * len(names) for role in ROLES)
    return {
        team: (Path(g).expanduser(), Path(s).expanduser())
        for team, g, s in zip(names, generators, solvers, strict=True)
    }


def _program(path: Path, role: str) -> Tree:
    if path.is_dir():
        return playing.read_program(path, role)
    if not path.is_file() or path.suffix not in (".prog", ".zip"):
        raise BadInput(f"{path} is not a {role}. After --{role}s, give a folder with a Dockerfile, or a .prog file.")
    return Tree({path.name: read_file(str(path))})


def _print_json(done: Campaign) -> None:
    def row(fight: Fight) -> dict[str, Any]:
        fought = fight.fought
        about = {"generator": fight.generator, "solver": fight.solver, "round": fight.round, "size": fought.size}
        return about | {"score": fought.score, "won": fight.is_won, "fault": fought.fault and vars(fought.fault)}

    points = {team: wording.number(points) for team, points in done.points.items()}
    terminal.say_json(
        {"points": points, "fights": list(map(row, done.fights)), "unbuilt": done.unbuilt, "bases": done.bases}
    )


def _print(done: Campaign) -> None:
    explained = set()
    for fight in done.fights:
        if (fault := fight.fought.fault) and (program := (getattr(fight, fault.role), fault.role)) not in explained:
            explained.add(program)
            first = f"The {fault.role} of {program[0]} first fails at size {fight.fought.size}. {fault.reason}"
            terminal.say(first, *(f"  {line}" for line in (*fault.notes, *fault.trace)), "")
    if done.results:
        rounds = [f"Round {number + 1}" for number in range(max(map(len, done.results.values())))]
        terminal.say_table([("Generator", "Solver", *rounds), *((*pair, *each) for pair, each in done.results.items())])
        terminal.say("")
    ranked = sorted(done.points.items(), key=lambda pair: -pair[1])
    rows = (
        (team, wording.number(won), ", ".join(dict.fromkeys(done.bases.get(team, {}).values()))) for team, won in ranked
    )
    terminal.say_table([("Team", "Points", "Base"), *rows])
