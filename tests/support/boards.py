"""Boards with no server: simulated teams, under the real rules."""

import itertools
import random
from dataclasses import replace
from fractions import Fraction

from pipeline.model.history import History, Settled
from pipeline.model.outcomes import Verdict
from pipeline.model.pushes import Pushes
from pipeline.model.records import Attempt, Clock, Event, Round, Seal, Status, Tally
from pipeline.model.results import Results
from pipeline.model.spec import Challenge, ContestSpec, Policy, Resource, Schedule, Team
from pipeline.model.state_folder import StateFolder
from pipeline.model.statements import Statement, Translation
from pipeline.rules import attempts, fold
from pipeline.rules.changes import ranking
from pipeline.rules.table import RULES
from pipeline.server.website import Website
from pipeline.statements.cleaning import cleaned
from pipeline.statements.markdown import from_markdown
from pipeline.views import boards
from pipeline.views.freezes import Freeze

# Far enough ahead that no deadline has passed.
START = 4102444800.0
_SYSTEMS = (
    "Oxygen Lighting Pantry Roster Airlock Alarms Water Aeration Cooling Radio Power Greenhouse Medbay Rover Reactor"
)
_ANIMALS = "Otters Herons Moths Lynxes Narwhals Ravens Geckos Badgers Puffins Ibexes Wombats Axolotls Yaks Foxes Tapirs"
_SORTS = ["Recursive", "Lazy", "Atomic", "Off-by-one", "Static", "Volatile", "Greedy"]


def teams_of(count):
    names = zip(itertools.cycle(_SORTS), itertools.cycle(_ANIMALS.split()))
    return [
        Team(f"t{n}", f"{sort} {animal}{f' {n}' * (n >= 105)}", ("Open", "First year", "Open", "Alumni")[n % 4])
        for n, (sort, animal) in zip(range(count), names, strict=False)
    ]


def spec_of(rules="dome", teams=3, challenges=15, rounds=36):
    """Returns a contest's spec. `teams` is a number of teams, or the teams themselves."""
    policy = None if rules == "dome" else Policy("best", "none", None, 0)
    share = Fraction(round(120 / challenges))
    systems = (
        Challenge(
            title.lower(),
            title,
            f"Keep the {title.lower()} system of the dome running.",
            ("Python", "C", "Rust", "Go", "Bash")[n % 5],
            Fraction(10 + n // 3 * 5 if rules == "dome" else 100),
            {"oxygen": share + (2, -2, 0)[n % 3], "energy": share - (2, -2, 0)[n % 3]},
            policy,
        )
        for n, title in enumerate(_SYSTEMS.split()[:challenges])
    )
    resources = dict.fromkeys(("oxygen", "energy"), Resource(Fraction(1000), Fraction(1000), Fraction(50)))
    entered = tuple(teams_of(teams) if isinstance(teams, int) else teams)
    schedule = Schedule(rounds, 300, None)
    return RULES[rules].adapt(ContestSpec("Dome 2027", rules, 1, schedule, resources, entered, tuple(systems)))


def statement(readme):
    """Returns the converted statement of a challenge with that README."""
    if not readme:
        return Statement()
    return Statement((Translation("", "README.md", cleaned(from_markdown(readme).html, {}, lambda _: None)),))


class _AllProven(dict):
    """The proofs of a board on which no entry was lucky."""

    def __contains__(self, key):
        return True


_ALL_PROVEN = _AllProven()


class Game:
    def __init__(self, spec, seed=1):
        self.spec = spec
        self.statements = {
            c.name: statement(f"# {c.title}\n\nMend the **{c.name}**.\n\n## Input\n\n`a b`\n") for c in spec.challenges
        }
        self.clock = Clock(1, START + spec.schedule.round_length)
        self.history = History.opened(
            Round(Seal(0, START, ()), "", RULES[spec.rules].opening(spec), {}, {}), ranking(spec)
        )
        self._frozen = None
        self._random = random.Random(seed)
        self._skills = {}
        self._receipts = itertools.count(1)

    def settle(self, shares=None, displays=(), entry=None):
        """Closes a round in which teams pushed: by team and challenge, the share that each push got right.

        Each push has files of its own, unless `entry` names them for its team.
        """
        number, known, shares = self.clock.round, self.history.statuses, shares or {}
        changed = [
            self._status(team.id, challenge, shares.get(key, 0), (entry or {}).get(team.id, str(number)))
            for team in self.spec.teams
            for challenge in self.spec.challenges
            if (key := (team.id, challenge.name)) in shares or not (challenge.policy or key in known)
        ]
        tallies = {key: each.tally for key, each in known.items()} | {(s.team, s.challenge): s.tally for s in changed}
        seal = Seal(number, self.clock.deadline, self.clock.events)
        standings = fold.after_round(self.spec, self.history.last.standings, seal, tallies)
        self.history = self.history.after(Settled(Round(seal, "", standings, {}, {}), changed, displays))
        deadline = seal.time + self.spec.schedule.round_length if number < self.spec.schedule.rounds else None
        self.clock = replace(self.clock, round=number + 1, deadline=deadline, events=())
        return self

    def play(self, rounds=1):
        """Plays rounds in which each team works at its own pace, and mostly on what is easiest."""
        for _ in range(rounds):
            shares, dice = {}, self._random
            for team in self.spec.teams:
                left = [c for c in self.spec.challenges if not self._is_solved(team.id, c.name)]
                if left and dice.random() < self._skills.setdefault(team.id, dice.uniform(0.03, 1)):
                    challenge = left[min(int(dice.expovariate(0.5)), len(left) - 1)]
                    shares[team.id, challenge.name] = dice.choice([1, 1, 1, 1, 0, Fraction(dice.randint(2, 8), 10)])
            self.settle(shares)
        return self

    def happen(self, kind, text="", **details):
        event = Event(kind, (self.clock.deadline or START) - 100, text, **details)
        self.clock = replace(self.clock, events=(*self.clock.events, event))
        return self

    def freeze(self):
        self.happen("freeze")
        self._frozen, self.clock = (
            self.history,
            replace(self.clock, freeze=self.history.last.number, is_thawed=False),
        )
        return self

    def thaw(self):
        self.happen("thaw")
        self.clock = replace(self.clock, is_thawed=True)
        return self

    def board(self, **changes):
        changes.setdefault("proofs", _ALL_PROVEN)
        spec, clock, history = self.spec, self.clock, self.history
        seen = self._frozen and Freeze(spec, clock, history, self._frozen, Pushes()).interim.results()
        if clock.frozen_after is not None:
            return replace(boards.frozen(spec, clock, history, self.statements, seen, {}), **changes)
        latest = Results(history, {}, fold.meanwhile(spec, history.last.standings, history.unsettled_events(clock)))
        return replace(boards.unfrozen(spec, clock, latest, self.statements, seen), **changes)

    def _is_solved(self, team, challenge):
        status = self.history.statuses.get((team, challenge))
        return status and status.tally.fraction == 1

    def _status(self, team, challenge, share, entry):
        verdict = Verdict.ACCEPTED if share == 1 else Verdict.PARTIAL if share else Verdict.WRONG_ANSWER
        number, schedule = self.clock.round, self.spec.schedule
        if not challenge.policy:
            return Status(team, challenge.name, number, "", entry, Tally(verdict, Fraction(share)))
        before, receipt = self.history.statuses.get((team, challenge.name)), next(self._receipts)
        attempt = Attempt(receipt, number * schedule.round_length - 60, verdict, Fraction(share), {})
        made = (*(before.attempts if before else ()), attempt)
        return Status(
            team, challenge.name, number, "", "", attempts.tally(challenge.policy, made, schedule), False, made
        )


def website(contest, publish=None):
    """Returns a contest's `Website`, and the folder that it writes."""
    state = StateFolder.of(contest)
    state.staging.mkdir(parents=True, exist_ok=True)
    return Website(contest, state, publish), state.site
