"""Recomputes a contest from its ledger, for `dome verify`."""

import hashlib
import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from pipeline import wording
from pipeline.model import draws
from pipeline.model.deployments import Deployment, Deployments, Reach, Rejudge
from pipeline.model.documents import decode
from pipeline.model.files import Tree
from pipeline.model.overrules import Overrules
from pipeline.model.records import Event, Receipt, Seal, Standing
from pipeline.model.signups import Admission, admitted
from pipeline.model.spec import ContestSpec
from pipeline.model.timeline import Timeline, standing_of
from pipeline.publishing import checking_overrules
from pipeline.publishing.recounting import Recount, Results
from pipeline.repos import ledger_reader
from pipeline.repos.ledger_files import ADMISSIONS, AFTERWARDS, CHANGES, CORRECTED, VERDICTS, standings_text
from pipeline.repos.ledger_reader import LedgerRound
from pipeline.rules import changes, fold

Standings = tuple[Standing, ...]


@dataclass
class Audit:
    """What reading a whole ledger has found: its rounds, and all that does not follow."""

    problems: list[str] = field(default_factory=list)
    # By round, as last corrected.
    pages: dict[int, LedgerRound] = field(default_factory=dict)
    corrections: int = 0
    draws: int = 0
    # The events of each round. Those since the end are under the number that follows the last round's.
    events: dict[int, Sequence[Event]] = field(default_factory=dict)
    results: Results = field(default_factory=Results)
    _deployments: dict[int, LedgerRound] = field(default_factory=dict)
    _admissions: list[Admission] = field(default_factory=list)
    # Both are made by round 0.
    _timeline: Timeline = field(init=False)
    _recount: Recount = field(init=False)

    @staticmethod
    def of(ledger: Path) -> "Audit":
        audit, seen = Audit(), ""
        for commit, page in ledger_reader.commits(ledger):
            corrected = page.files.under(CORRECTED)
            try:
                # A commit of decisions after the end repeats all the files of the one before.
                audit._take(page, corrected if corrected.id != seen else Tree())
            except (LookupError, ValueError, TypeError, AttributeError, ZeroDivisionError) as error:
                audit.problems.append(f"Commit {commit[:7]} cannot be read: {wording.clip(repr(error))}")
                return audit
            seen = corrected.id
        audit.problems += audit._check_draws()
        audit.problems += audit._check_overrules()
        return audit

    @property
    def last(self) -> LedgerRound:
        return self.pages[max(self.pages)]

    @property
    def seed(self) -> str | None:
        return self.last.files["seed.txt"].text().strip() if self.pages and "seed.txt" in self.last.files else None

    def deployments(self) -> Deployments:
        found = tuple(page.read(Deployment, f"editions/{n}.json") for n, page in sorted(self._deployments.items()))
        return Deployments(found, self._rejudges(), tuple(self._admissions))

    def overrules(self) -> Overrules:
        return checking_overrules.recorded(self.events, self._rejudges())

    def _rejudges(self) -> tuple[Rejudge, ...]:
        return self.last.read(tuple[Rejudge, ...], "rejudges.json") if "rejudges.json" in self.last.files else ()

    def _check_overrules(self) -> Iterable[str]:
        return (
            checking_overrules.problems(self.pages, self.events, self._rejudges(), self.results) if self.pages else ()
        )

    def _take(self, page: LedgerRound, corrected: Tree) -> None:
        self.corrections += bool(corrected)
        last = max(self.pages, default=-1)
        if CHANGES in corrected:
            self._take_correction(page, LedgerRound(corrected))
        elif corrected:
            self._take_whole_rounds(
                sorted(map(LedgerRound, corrected.by_folder().values()), key=lambda each: each.round)
            )
        elif page.round == last + 1 or page.round == last == 0:
            self._take_round(page)
        known = self.pages[page.round].files
        own = (name for name in (*known, *page.files) if "/" not in name and name != AFTERWARDS)
        if page.round != max(self.pages) or any(known.get(name) != page.files.get(name) for name in own):
            self.problems.append(f"Round {page.round} is recorded again, and not by a correction.")
        if AFTERWARDS in page.files:
            found, known_events = page.json(AFTERWARDS), self.events.get(page.round + 1, ())
            before, events = page.read(Standings, "standings.json"), decode(list[Event], found["events"])
            if events[: len(known_events)] != list(known_events):
                self.problems.append("A decision from after the end is changed or dropped by a later commit.")
            self.events[page.round + 1] = events
            expected = fold.meanwhile(decode(ContestSpec, found["terms"]), before, events)
            if expected != decode(Standings, found["standings"]):
                self.problems.append("The standings after the end do not follow from the jury's decisions.")

    def _take_round(self, page: LedgerRound) -> None:
        spec, number = page.spec, page.round
        if number:
            self._take_admissions(page)
            seal = _seal(page)
            self.events[number], is_whole = seal.events, VERDICTS in page.files
            self.results.add_round(number, page.json(VERDICTS if is_whole else CHANGES), is_whole)
            expected = self._recount.after(spec, seal, is_whole)
            # A push may seem to follow the deadline if the host's clock stepped, which is recorded.
            deadline = math.inf if any(event.type == "downtime" for event in seal.events) else seal.time
            if any(each.round != number or each.time > deadline for each in page.read(list[Receipt], "receipts.json")):
                self.problems.append(f"Round {number} counts a push that came after its deadline.")
        else:
            expected, self._timeline = fold.meanwhile(spec, (), ()), Timeline(changes.ranking(spec))
            self._recount = Recount(self.results, expected)
        self._recount.standings = self._compare(page, expected)
        self._timeline = self._timeline.after(self._recount.standings)
        self._keep(page)

    def _take_admissions(self, page: LedgerRound) -> None:
        """Notes a problem if the round's signed-up teams differ from those that the admissions so far have let in."""
        if ADMISSIONS in page.files:
            self._admissions += page.read(list[Admission], ADMISSIONS)
        elif page.spec is self.pages[page.round - 1].spec:
            return
        if admitted(self._admissions) != tuple(team for team in page.spec.teams if team.has_signed_up):
            self.problems.append(f"Round {page.round}: its teams are not those that had signed up by then.")

    def _compare(self, page: LedgerRound, expected: Standings) -> Standings:
        """Returns the standings that a round records, and notes a problem if they are not the expected ones."""
        if page.files["standings.json"].text().rstrip() == standings_text(expected):
            return expected
        recorded = tuple(map(fold.with_bounded_sums, page.read(Standings, "standings.json")))
        if expected != recorded:
            teams = {each.team for each in (*expected, *recorded) if (each in expected) != (each in recorded)}
            self._note_standings(page.round, teams)
        return recorded

    def _note_standings(self, number: int, teams: Collection[str]) -> None:
        self.problems.append(
            f"Round {number}: the standings of {wording.some(sorted(teams) or ['all'])} do not follow."
        )

    def _keep(self, page: LedgerRound) -> None:
        for name in ("receipts.json", "events.json", ADMISSIONS) if page.round and page.round in self.pages else ():
            if self.pages[page.round].files.get(name) != page.files.get(name):
                self.problems.append(f"Round {page.round}: a correction changes its {name}.")
        self._deployments |= {int(Path(name).stem): page for name in page.files.under("editions")}
        self.pages[page.round] = page

    def _take_whole_rounds(self, pages: Sequence[LedgerRound]) -> None:
        """Takes a correction of format 1, which has all the files of each round from its first on."""
        first = pages[0].round
        if [page.round for page in pages] != list(range(first, max(self.pages) + 1)):
            raise ValueError("It does not correct each round from its first to the last.")
        self.results.forget(first, lambda *_: True)
        self._timeline = self._timeline.up_to(first - 1)
        self._recount = Recount(self.results, self._timeline.standings(first - 1))
        for page in pages:
            self._take_round(page)

    def _take_correction(self, page: LedgerRound, corrected: LedgerRound) -> None:
        """Puts a correction's statuses in place of those within its reach, and follows its teams through the rounds."""
        reach, last = Reach(corrected.read(tuple[Rejudge, ...], "rejudges.json")), max(self.pages)
        if any(each not in page.read(tuple[Rejudge, ...], "rejudges.json") for each in reach.rejudges):
            self.problems.append(f"Round {last}: a correction is for a rejudge that is not recorded.")
        if not 1 <= reach.first <= last == page.round:
            raise ValueError("It corrects rounds that have not been recorded.")
        if CHANGES in page.files or VERDICTS in page.files:
            raise ValueError("It has results outside its correction.")
        self.results.forget(reach.first, reach.covers)
        for row in corrected.json(CHANGES):
            if not (reach.covers(row["team"], row["challenge"]) and reach.first <= row["round"] <= last):
                raise ValueError(f"It changes {row['challenge']} of {row['team']}, which its rejudges do not reach.")
            self.results.add(row["round"], row)
        if reach.teams is None:
            self._take_summaries(corrected, reach.first)
        if (self.pages[last].spec, _seal(self.pages[last])) != (page.spec, _seal(page)):
            self.problems.append(f"Round {last}: a correction changes its terms or its time.")
        self._keep(page)
        self._follow(reach, corrected.json("standings.json"))
        expected = changes.in_order(page.spec, self._timeline.standings(last))
        self._recount = Recount(self.results, self._compare(page, expected))

    def _take_summaries(self, corrected: LedgerRound, first: int) -> None:
        terms = corrected.files[f"contest/{first}.json"]
        for number, summary in zip(range(first, max(self.pages) + 1), corrected.json("rounds.json"), strict=True):
            page, terms = self.pages[number], corrected.files.get(f"contest/{number}.json", terms)
            if (summary["round"], summary["closed"]) != (number, page.json("round.json")["closed"]):
                self.problems.append(f"Round {number}: a correction changes its time.")
            self.pages[number] = LedgerRound(page.files | {"contest.json": terms}).with_json("round.json", summary)

    def _follow(self, reach: Reach, rows: Iterable[Mapping[str, Any]]) -> None:
        """Works out the standings within a correction's reach, and compares each change in them with its rows."""
        recorded: dict[int, dict[str, Standing]] = defaultdict(dict)
        for row in rows:
            recorded[row["round"]][row["team"]] = decode(Standing, {**row, "rank": None})
        part = self._timeline.up_to(reach.first - 1)
        part = part if reach.teams is None else part.only(reach.teams)
        recount = Recount(self.results, part.standings(reach.first - 1), reach.teams)
        for number in range(reach.first, max(self.pages) + 1):
            page, before = self.pages[number], recount.standings
            part = part.after(() if recount.after(page.spec, _seal(page)) is before else recount.standings)
            moved = {team: replace(standing_of(team, row), rank=None) for team, row in part.changes(number).items()}
            if (listed := recorded.pop(number, {})) != moved:
                self._note_standings(number, [t for t in listed | moved if listed.get(t) != moved.get(t)])
        for number, listed in recorded.items():
            self._note_standings(number, listed)
        self._timeline = self._timeline.with_part(part, reach.first)

    def _check_draws(self) -> Iterator[str]:
        """Yields a problem for each draw that does not follow from the seed.

        A draw passes over a test only if that does not show the bug. So the same test cannot be drawn first in another
        round of the same version of the challenge.
        """
        if not (seed := self.seed):
            return
        digest = hashlib.sha256(seed.encode()).hexdigest()
        if any(page.json("contest.json")["seed_sha256"] != digest for page in self.pages.values()):
            yield "The revealed seed is not the one whose hash the ledger opened with."
            return
        deployments, led = self.deployments(), set()
        passed: dict[tuple[str, str, str], int] = {}
        for number, page in self.pages.items():
            playing = deployments.of_round(number)
            for name, state in page.json("round.json")["states"].items():
                # A draw that failed leaves the state of the round before.
                is_drawn = name in playing.challenges and name not in page.json("round.json")["failures"]
                if is_drawn and (draw := draws.Draw.in_state(state)):
                    self.draws += 1
                    round_seed = draws.round_seed(seed, number, name)
                    order = sorted(draw.pool, key=lambda test: draws.lot(round_seed, test))
                    judging = deployments.all[deployments.ruling(number, None, name, playing.number)[0]]
                    by = judging.proved[name].fingerprint
                    if (first := draw.drawn[0]) not in order:
                        yield f"Round {number}: {name} drew {first}, which is none of its private tests."
                    else:
                        led.add((name, by, first))
                        passed |= {(name, by, test): number for test in order[: order.index(first)]}
        for name, by, test in sorted(passed.keys() & led):
            yield f"Round {passed[name, by, test]}: by the seed, {name} should have drawn {test}."


def _seal(page: LedgerRound) -> Seal:
    return Seal(page.round, page.json("round.json")["closed"], page.read(tuple[Event, ...], "events.json"))
