"""Reads and validates contest.toml. The rules are imported only when they are needed, since that is slow."""

import re
import shlex
from difflib import get_close_matches
from fractions import Fraction
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from pipeline.contest.schedule import ScheduleSettings
from pipeline.contest.signup_settings import SignupSettings
from pipeline.kinds.bases import Base, ImageDigest, PackagePins
from pipeline.kinds.languages import LANGUAGES, Language
from pipeline.model.errors import BadInput, Problems
from pipeline.model.spec import PENALTY_MINUTES, POINTS, Names, Publicity, Resource
from pipeline.model.zones import zone_name
from pipeline.parsing.limits import PushLimits
from pipeline.parsing.settings import Number, Settings, read_toml, validate

CONFIG = "contest.toml"
_USUAL = ("oxygen", "energy")
_FULL = Fraction(1000)


def _rules(name: str) -> str:
    from pipeline.rules.table import RULES

    if name.strip().lower() not in RULES:
        raise ValueError(f'is "{name}", and should be one of: {", ".join(RULES)}')
    return name.strip().lower()


class ResourceSettings(Settings):
    start: Annotated[Number, Field(ge=0)] | None = None
    cap: Annotated[Number, Field(gt=0)] | None = None
    loss: Annotated[Number, Field(ge=0)] = Fraction(50)


class ZoneSettings(Settings):
    """The setting that is read first, since the times among the others depend on it."""

    timezone: Annotated[str, AfterValidator(zone_name)] = ""


class Config(ZoneSettings):
    """The settings in contest.toml."""

    title: Annotated[str, Field(min_length=1, max_length=200)]
    rules: Annotated[str, AfterValidator(_rules)] = "dome"
    teams: str = "teams.csv"
    names: Names = "names"
    # Without it, that is as the contest's `Setup` says.
    public_statements: Publicity | None = None
    # The categories of the guests.
    unranked: tuple[str, ...] = ("guest", "guests")
    grace_rounds: Annotated[int, Field(strict=True, ge=0, le=10**6)] = 1
    penalty_minutes: Annotated[int, Field(strict=True, ge=0, le=10_000)] = PENALTY_MINUTES
    schedule: ScheduleSettings = Field(default_factory=ScheduleSettings)
    resources: dict[str, ResourceSettings] = Field(default_factory=dict)
    push: PushLimits = Field(default_factory=PushLimits)
    signup: SignupSettings | None = None
    toolchain: PackagePins = ()
    # For each challenge that names neither an image nor a toolchain of its own.
    image: ImageDigest = ""
    # Changes to the rows of the table of languages, and new rows.
    languages: dict[str, dict[str, Any]] = Field(default_factory=dict)
    # Each base is listed by the name that a Dockerfile gives after FROM.
    bases: dict[str, Base] = Field(default_factory=dict)
    # Each challenge's table is validated by its kind.
    challenges: dict[str, dict[str, Any]] = Field(default_factory=dict)

    @property
    def exists(self) -> bool:
        return True

    @property
    def round_length(self) -> float:
        if self.schedule.duration:
            return self.schedule.schedule(self.adds_up_rounds).round_length
        return self.schedule.round_length

    @property
    def needs_no_teams_file(self) -> bool:
        """Whether teams sign up, and no teams file is named. A name that is mistyped must not drop a roster."""
        return self.signup is not None and "teams" not in self.model_fields_set

    @property
    def is_all_or_nothing(self) -> bool:
        return self.rules == "icpc"

    @property
    def adds_up_rounds(self) -> bool:
        from pipeline.rules.table import RULES

        return RULES[self.rules].adds_up_rounds


def read_config(content: bytes) -> Config:
    values = read_toml(content, CONFIG)
    first = validate(ZoneSettings, {key: values[key] for key in values.keys() & {"timezone"}}, lambda _: CONFIG)
    config = validate(Config, values, lambda _: CONFIG, first.timezone)
    if config.toolchain and config.image:
        raise BadInput(f"{CONFIG} has both a toolchain and an image. Keep one.")
    resources(config)
    languages(config)
    return config


def languages(config: Config) -> dict[str, Language]:
    table = dict(LANGUAGES)
    problems = Problems()
    for name, given in config.languages.items():
        with problems.gather():
            table[name] = _language(name, given)
    problems.raise_any()
    return table


def _language(name: str, given: dict[str, Any]) -> Language:
    where = f"{CONFIG}, [languages.{name}]"
    base = LANGUAGES.get(name)
    required = {"extensions": base.extensions, "run": base.run} if base else {}
    row = validate(Language, required | given, lambda _: where)
    try:
        shlex.split(row.run)
    except ValueError:
        raise BadInput(f"{where}: run has a quote that is not closed. Close it.") from None
    if base:
        return base.model_copy(update={key: getattr(row, key) for key in given})
    # Unless a new language says what it needs, it needs the programs that its commands begin with.
    firsts = (command.split()[0] for command in (row.build, row.run) if command.strip())
    programs = tuple(word for word in firsts if re.fullmatch(r"\w[\w.+-]*", word))
    return row.model_copy(update={"needs": row.needs or programs})


def resources(config: Config) -> dict[str, Resource]:
    """Returns oxygen and energy, and any other resources that the contest names."""
    found: dict[str, Resource] = {}
    problems = Problems()
    for name, given in (dict.fromkeys(_USUAL, ResourceSettings()) | config.resources).items():
        cap = given.cap or max(_FULL, given.start or _FULL)
        start = min(_FULL, cap) if given.start is None else given.start
        found[name] = Resource(start, cap, given.loss)
        with problems.gather(f"{CONFIG}: resources.{name}"):
            if not (name.isidentifier() and name == name.lower()):
                raise BadInput(" should be named by one word in lower case.")
            if (close := get_close_matches(name, _USUAL, 1, 0.8)) and name not in _USUAL:
                raise BadInput(f" would be a resource beside {close[0]}. Did you mean {close[0]}?")
            if name == POINTS:
                raise BadInput(" would be mistaken for the score. Choose another name.")
            if start > cap:
                raise BadInput(".start is above its cap. Lower it, or raise the cap.")
    problems.raise_any()
    return found
