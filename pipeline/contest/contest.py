"""A whole contest: contest.toml, the teams file and challenges/, checked together."""

import hashlib
import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from pipeline import wording
from pipeline.contest.challenges import LoadedChallenge, OpenChallenges, check_name
from pipeline.contest.config import CONFIG, Config, read_config, resources
from pipeline.contest.labels import clashes, labelled
from pipeline.contest.problem_list import PROBLEM_LIST, Listed, read_problem_list
from pipeline.contest.teams import Enrolment, read_roster
from pipeline.model.errors import BadInput, Problems
from pipeline.model.files import Tree
from pipeline.model.limits import MIB
from pipeline.model.spec import Challenge, ContestSpec, Schedule
from pipeline.parsing.limits import PushLimits
from pipeline.rules.disclosure import waits_for_the_end
from pipeline.rules.lateness import Window
from pipeline.rules.table import RULES

# The settings that have no part in how an entry is graded: of the contest, and of a challenge.
_OF_THE_CONTEST = {
    "title",
    "rules",
    "teams",
    "names",
    "public_statements",
    "unranked",
    "grace_rounds",
    "penalty_minutes",
    "schedule",
    "resources",
    "push",
    "signup",
    "timezone",
}
_OF_WORTH = {
    "title",
    "label",
    "colour",
    "description",
    "language",
    "points",
    "produces",
    "opens",
    "due",
    "late_factor",
    "feedback",
}
# A challenge's statements, and the files that hold nothing but its settings.
_NOT_GRADED_BY = re.compile(r"([^/]+/)?README[^/]*|challenge\.toml|bug\.json", re.IGNORECASE)


@dataclass(frozen=True)
class Contest:
    """One version of the contest, with its files read and its challenges loaded."""

    # This spec has every challenge, open or not.
    spec: ContestSpec
    config: Config
    opened: Mapping[str, LoadedChallenge]
    roster: Mapping[str, Enrolment]
    files: Tree
    # The challenges of the spec, with only the labels and colours that the organiser gave.
    as_given: tuple[Challenge, ...] = ()
    # What is amiss in problems.yaml, but stops nothing.
    list_warnings: tuple[str, ...] = ()

    def spec_after(self, earlier: Sequence[ContestSpec]) -> ContestSpec:
        """Returns the spec with which a contest goes on from those, the oldest first."""
        if not earlier:
            return self.spec
        spec = self.spec.continuing(earlier[-1])
        if not any(challenge.label for challenge in spec.challenges):
            return spec
        challenges = {challenge.name: challenge for challenge in spec.challenges}
        kept = labelled(self.as_given, (challenge for each in earlier for challenge in each.challenges))
        return replace(
            spec, challenges=tuple(replace(challenges[c.name], label=c.label, colour=c.colour) for c in kept)
        )

    @cached_property
    def theme(self) -> Tree:
        return self.files.under("theme")

    @cached_property
    def windows(self) -> tuple[Window, ...]:
        """Returns when each challenge with a due date is open. One that opens with a round counts as always open."""
        return tuple(
            Window(name, 0 if isinstance(settings.opens, int) else settings.opens, settings.due)
            for name, settings in ((name, challenge.settings) for name, challenge in self.opened.items())
            if settings.due
        )

    def starter(self, names: Iterable[str]) -> Tree:
        """Returns the files that teams get of those challenges."""
        return Tree({p: f for name in names for p, f in self.opened[name].starter().at(name).items()})

    def open_at(self, number: int, time: float) -> list[str]:
        """Returns the challenges that are open in that round, at that time."""
        opens = {name: challenge.settings.opens for name, challenge in self.opened.items()}
        return [name for name, when in opens.items() if when <= (max(number, 1) if isinstance(when, int) else time)]

    def warnings(self, end: float) -> Iterator[str]:
        """Yields what the organiser should know. A date after `end` is no error, since the end may yet move."""
        yield from self.list_warnings
        for name, challenge in self.opened.items():
            for verb, time in (("opens", challenge.settings.opens), ("is due", challenge.settings.due)):
                if time and time > end:
                    when = wording.moment(end, self.spec.timezone)
                    yield f"Mind that {name} {verb} after the contest ends. The end is at {when}."
        for each in self.spec.challenges:
            if self.opened[each.name].settings.feedback == "after_due" and waits_for_the_end(each):
                why = "a late push earns points until then" if each.due else "it has no `due`"
                yield f"Mind that {each.name} shows its hidden tests only once the contest is over, since {why}."

    def fingerprint(self, name: str) -> str:
        """Returns a hash that changes with anything that could change how the challenge grades."""
        own = {key: value for key, value in self.config.challenges.get(name, {}).items() if key not in _OF_WORTH}
        parts = self.files.under(f"challenges/{name}").id, own, self._shared_settings()
        return hashlib.sha256(repr(parts).encode()).hexdigest()

    def grades_like(self, other: "Contest", name: str) -> bool:
        """Tells whether two versions of a challenge differ at most in what describes it or gives its worth."""
        is_alike = self.grading_digests[name] == other.grading_digests.get(name)
        return is_alike and self._shared_settings() == other._shared_settings()

    @cached_property
    def grading_digests(self) -> Mapping[str, str]:
        """Returns a hash of each challenge's files and settings, less those that only describe it or give its worth."""
        return {name: self._grading_digest(name) for name in self.opened}

    def _shared_settings(self) -> dict[str, Any]:
        """Returns the settings of contest.toml by which every challenge is graded."""
        # Fingerprints are stored, so a setting that some release lacked may be a part of them only where it is used.
        unused = () if self.config.image else ("image",)
        return self.config.model_dump(exclude={*_OF_THE_CONTEST, "challenges", *unused})

    def _grading_digest(self, name: str) -> str:
        files = self.files.under(f"challenges/{name}").where(lambda path: not _NOT_GRADED_BY.fullmatch(path))
        settings = self.opened[name].settings.model_dump(exclude=_OF_WORTH, exclude_defaults=True)
        return hashlib.sha256(repr((files.id, settings)).encode()).hexdigest()[:16]


def roster_of(files: Tree, config: Config) -> dict[str, Enrolment]:
    path = posixpath.normpath(config.teams)
    file = files.get(path)
    if not file and config.needs_no_teams_file:
        return {}
    if not file or file.link:
        raise BadInput(f"{path} is not a file in the contest folder. Add it, or set `teams` in {CONFIG}.")
    return {row.team.id: row for row in read_roster(file.read(), path, resources(config))}


def gather_contest(
    files: Tree,
    problems: Problems,
    settled: Mapping[str, Mapping[str, Any]] | None = None,
    challenges: OpenChallenges | None = None,
) -> Contest:
    """Returns as much of the contest as is sound, and adds what is wrong to `problems`."""
    config, is_configured = _config_of(files, problems)
    # With a broken config we cannot tell which teams file or resources were meant.
    roster: dict[str, Enrolment] = {}
    if is_configured or config.teams in files:
        with problems.gather():
            if not (roster := roster_of(files, config)) and not config.signup:
                raise BadInput(f"{config.teams} lists no teams. Add a row for each, or [signup] to {CONFIG}.")
    # Students' marks are published under their names only if contest.toml says so.
    if "names" not in config.model_fields_set and any(row.is_from_lms for row in roster.values()):
        config = config.model_copy(update={"names": "aliases"})

    folders, stock = _challenge_folders(files, config, problems), resources(config)
    challenges = challenges or OpenChallenges()
    opened = {}
    for name, folder in folders.items():
        with problems.gather(f"challenges/{name}: "):
            check_name(name)
            if next(other for other in folders if other.lower() == name.lower()) != name:
                raise BadInput("Another challenge has this name in a different case. Rename one.")
            opened[name] = challenges.open(folder, name, config, (settled or {}).get(name))
            if is_configured and (unknown := sorted(set(opened[name].settings.produces or ()) - set(stock))):
                raise BadInput(
                    f"It produces {unknown[0]}, which is no resource. Add [resources.{unknown[0]}] to {CONFIG}."
                )

    listed, list_warnings = _problem_list(files, list(folders), config, problems)
    as_given = _challenge_specs(opened, listed)
    problems.extend(clashes(as_given))
    spec = _spec_of(config, roster.values(), as_given)
    with problems.gather(f"{CONFIG}: "):
        spec = RULES[config.rules].adapt(spec)
    contest = Contest(spec, config, opened, roster, files, as_given, list_warnings)
    problems.extend(_push_limit_problems(contest.starter(opened), config.push))
    problems.extend(_schedule_problems(opened, spec.schedule))
    return contest


def _config_of(files: Tree, problems: Problems) -> tuple[Config, bool]:
    """Returns the settings of contest.toml and True, or if that is missing or broken, the defaults and False."""
    with problems.gather():
        if CONFIG not in files:
            raise BadInput(f'{CONFIG} is missing. Add it, with at least: title = "My contest"')
        return read_config(files[CONFIG].read()), True
    return Config(title="untitled"), False


def _challenge_folders(files: Tree, config: Config, problems: Problems) -> dict[str, Tree]:
    """Returns the folders in challenges/ by name, and adds to `problems` what is wrong with that list."""
    within = files.under("challenges")
    folders = {name: folder for name, folder in within.by_folder().items() if not name.startswith(".")}
    if not folders:
        problems.append("challenges/ has no challenges. Add one with `dome new`, `dome import` or `dome add`.")
    for name in (path for path, file in within.items() if file.link and "/" not in path):
        problems.append(f"challenges/{name} is a link. Make it a folder, or a submodule with `dome add`.")
    for name in sorted(config.challenges.keys() - folders.keys()):
        known = wording.some(list(folders), 20)
        problems.append(f"{CONFIG}: [challenges.{name}] names no folder in challenges/. There is {known}.")
    return folders


def _spec_of(config: Config, roster: Iterable[Enrolment], challenges: tuple[Challenge, ...]) -> ContestSpec:
    """Returns the spec with all these challenges open, before the rules have adapted it."""
    has_labels = config.is_all_or_nothing or any(each.label or each.colour for each in challenges)
    unranked = {category.casefold() for category in config.unranked}
    spec = ContestSpec(
        config.title,
        config.rules,
        config.grace_rounds,
        replace(config.schedule.schedule(config.adds_up_rounds), penalty_minutes=config.penalty_minutes),
        resources(config),
        tuple(replace(row.team, is_guest=row.team.category.casefold() in unranked) for row in roster),
        labelled(challenges) if has_labels else challenges,
        config.timezone,
    )
    return spec.with_open({each.name for each in challenges})


def _problem_list(
    files: Tree, names: Sequence[str], config: Config, problems: Problems
) -> tuple[dict[str, Listed], tuple[str, ...]]:
    """Returns what problems.yaml lists, and warnings about it."""
    if PROBLEM_LIST not in files:
        return {}, ()
    listed, faults = {}, Problems()
    with faults.gather():
        listed = read_problem_list(files[PROBLEM_LIST].read(), names)
    # A stored contest of rounds may have a file of that name that was never read, and must still open.
    if faults and not config.schedule.duration:
        return {}, (*faults, f"Mind that {PROBLEM_LIST} is not used until that is corrected.")
    problems.extend(faults)
    if any(each.time_limit for each in listed.values()):
        return listed, (f"Mind that time_limit in {PROBLEM_LIST} is not used: each challenge's own limits hold.",)
    return listed, ()


def _schedule_problems(opened: Mapping[str, LoadedChallenge], schedule: Schedule) -> Iterator[str]:
    if schedule.freeze_after is not None and schedule.freeze_after >= schedule.rounds:
        yield f"{CONFIG}: schedule.freeze_after would hide no round. Put it below {schedule.rounds}, or remove it."
    for name, settings in ((name, challenge.settings) for name, challenge in opened.items()):
        if isinstance(settings.opens, int) and settings.opens > 1 and not schedule.speaks_of_rounds:
            yield f"challenges/{name}: With a duration, `opens` is a time, such as 2027-03-01T11:00:00-05:00"
        elif isinstance(settings.opens, int) and settings.opens > schedule.rounds:
            yield f"challenges/{name}: It opens in round {settings.opens}, and the last is {schedule.rounds}."
        if settings.due and settings.due <= settings.opens:
            yield f"challenges/{name}: It is due before it opens. Correct one of the dates."
        if settings.late_factor and not settings.due:
            yield f"challenges/{name}: late_factor needs `due`, such as due = 2027-03-01T23:59:00-05:00"


def _push_limit_problems(starter: Tree, limits: PushLimits) -> Iterator[str]:
    """Yields a problem for each limit that leaves no room for the starter, which teams push back with their work."""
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


def _challenge_specs(opened: Mapping[str, LoadedChallenge], listed: Mapping[str, Listed]) -> tuple[Challenge, ...]:
    def spec(name: str, challenge: LoadedChallenge) -> Challenge:
        own, row = challenge.settings, listed.get(name) or Listed.model_construct(id=name, label="")
        return Challenge(
            name,
            own.title or row.name or name,
            own.description,
            own.language,
            own.points,
            own.produces or {},
            own.policy(),
            challenge.has_rivals,
            own.due,
            own.late_factor,
            own.produces is None,
            own.label or row.label,
            own.colour or row.colour,
            own.drawn_tests(),
        )

    return tuple(spec(name, challenge) for name, challenge in opened.items())
