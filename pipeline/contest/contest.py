"""A whole contest: contest.toml, the teams file and challenges/, checked together."""

import posixpath
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from pipeline.contest.challenges import Opened, check_name, open_challenge
from pipeline.contest.config import CONFIG, Config, read_config, resources
from pipeline.contest.teams import read_teams
from pipeline.kinds.protocol import Kind
from pipeline.model import wording
from pipeline.model.errors import BadInput, Problems
from pipeline.model.files import File, Tree
from pipeline.model.limits import PushLimits
from pipeline.model.settings import MIB
from pipeline.model.terms import Challenge, Resource, Schedule, Team, Terms
from pipeline.rules.table import RULES

# What the challenges without `produces` make together, for each unit that a resource loses.
_SURPLUS = Fraction(3, 2)


@dataclass(frozen=True)
class Contest:
    terms: Terms
    push: PushLimits
    opened: Mapping[str, Opened]

    @property
    def kinds(self) -> dict[str, Kind]:
        return {name: challenge.kind for name, challenge in self.opened.items()}

    def starter(self) -> Tree:
        """What is in each team's repository at the start."""
        return Tree({p: f for name, kind in self.kinds.items() for p, f in kind.starter().at(name).items()})


def config_of(files: Tree) -> Config:
    if CONFIG not in files:
        raise BadInput(f'{CONFIG} is missing. Add it, with at least: title = "My contest"')
    return read_config(files[CONFIG].read())


def teams_of(files: Tree, config: Config) -> tuple[Team, ...]:
    path = posixpath.normpath(config.teams)
    file: File | None = files.get(path)
    if not file or file.link:
        raise BadInput(f"{path} is not a file in the contest folder. Add it, or set `teams` in {CONFIG}.")
    return read_teams(file.read(), path, resources(config))


def gather_contest(files: Tree, problems: Problems, settled: Mapping[str, Mapping[str, Any]] | None = None) -> Contest:
    """As much of the contest as is sound. What is not goes into `problems`."""
    config = Config(title="untitled")
    teams: tuple[Team, ...] = ()
    with problems.gather():
        config = config_of(files)
    # With a broken config we cannot tell which teams file or resources were meant.
    configured = not problems
    if configured or config.teams in files:
        with problems.gather():
            if not (teams := teams_of(files, config)):
                raise BadInput(f"{config.teams} lists no teams. Add a row for each.")

    shelf = files.under("challenges")
    folders = {name: folder for name, folder in shelf.by_folder().items() if not name.startswith(".")}
    names = list(folders)
    if not names:
        problems.append("challenges/ has no challenges. Add one with `dome add URL` or `dome new debug NAME`.")
    for name in (path for path, file in shelf.items() if file.link and "/" not in path):
        problems.append(f"challenges/{name} is a link. Make it a folder, or a submodule with `dome add`.")
    for name in sorted(config.challenges.keys() - names):
        problems.append(
            f"{CONFIG}: [challenges.{name}] names no folder in challenges/. There is {wording.some(names, 20)}."
        )
    stock = resources(config)
    opened = {}
    for name in names:
        with problems.gather(f"challenges/{name}: "):
            check_name(name)
            if next(other for other in names if other.lower() == name.lower()) != name:
                raise BadInput("Another challenge has this name in a different case. Rename one.")
            opened[name] = open_challenge(folders[name], name, config, (settled or {}).get(name))
            if configured and (unknown := sorted(set(opened[name].settings.produces or ()) - set(stock))):
                raise BadInput(
                    f"It produces {unknown[0]}, which is no resource. Add [resources.{unknown[0]}] to {CONFIG}."
                )

    schedule = Schedule(config.schedule.rounds, config.schedule.round_length, config.schedule.start)
    terms = Terms(config.title, config.rules, config.grace_rounds, schedule, stock, teams, _worth(opened, stock))
    with problems.gather(f"{CONFIG}: "):
        terms = RULES[config.rules].adapt(terms)
    contest = Contest(terms, config.push, opened)
    problems.extend(_past_push_limits(contest.starter(), config.push))
    return contest


def _past_push_limits(starter: Tree, limits: PushLimits) -> Iterator[str]:
    """Teams push the starter files back with their work, so those must leave room."""
    needs = {
        "file_size": max((file.size for file in starter.values()), default=0),
        "tree_size": 2 * sum(file.size for file in starter.values()),
        "files": 2 * len(starter),
        "depth": max((path.count("/") + 1 for path in starter), default=0),
    }
    for name, need in needs.items():
        if need > getattr(limits, name):
            enough = f'"{-(-need // MIB)} MB"' if name.endswith("size") else need
            yield f"{CONFIG}: the public files need more room. Under [push], set {name} = {enough} or more."


def _worth(opened: Mapping[str, Opened], stock: Mapping[str, Resource]) -> tuple[Challenge, ...]:
    sharing = sum(challenge.settings.produces is None for challenge in opened.values()) or 1
    share = {name: resource.loss * _SURPLUS / sharing for name, resource in stock.items()}
    return tuple(
        Challenge(
            name,
            s.title or name,
            s.description,
            s.language,
            s.points,
            share if s.produces is None else s.produces,
            s.policy(),
        )
        for name, s in ((name, challenge.settings) for name, challenge in opened.items())
    )
