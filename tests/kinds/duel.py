"""A kind for tests only, in which two teams meet and each job depends on the last.

An entry is bot.sh, which reads the last bid and prints a higher one, or anything else to give up.
The holder of the title opens. Run this module to get a `dome` that knows the kind.

A file in an entry with one of the names in MISTAKES makes the kind go wrong in that way.
"""

from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from pipeline.cli.main import main
from pipeline.kinds.jobs import Job
from pipeline.kinds.protocol import ChallengeSettings, Findings, Format, RoundResult
from pipeline.kinds.table import KINDS
from pipeline.model.displays import Replay
from pipeline.model.errors import JudgeError
from pipeline.model.files import Tree
from pipeline.model.outcomes import Audience, CaseResult, Detail, Evidence, Outcome, Verdict
from pipeline.parsing.limits import LimitSettings
from pipeline.sandbox.runs import Command, Content, contents

MISTAKES = {
    "raise-in-round": lambda: {}["no such key"],
    "miss-a-file": lambda: Path("/no/such/file").read_text(),
    "keep-a-huge-number": lambda: RoundResult({}, {"holder": 10**30}),
    "keep-what-is-no-json": lambda: RoundResult({}, {"holder": float("nan")}),
    "give-too-much": lambda: RoundResult({"a": Outcome(Verdict.ACCEPTED, Fraction(2))}),
    "show-too-much": lambda: RoundResult({}, None, (Replay(("a", "b"), (1, 2), 0, "x" * 17_000_000),)),
}


@dataclass(frozen=True)
class Bids:
    winner: int
    highest: int


@dataclass(frozen=True)
class Bout(Job[Bids]):
    result = Bids
    semantics = 1

    bots: tuple[Tree, Tree]
    opening: int

    def execute(self, tools):
        if any("break-the-judge" in bot for bot in self.bots):
            raise JudgeError("The referee tripped.")
        limits = LimitSettings().for_tests()
        with tools.sandboxes.open(limits) as first, tools.sandboxes.open(limits) as second:
            bid = self.opening
            for turn in range(100):
                files = contents(self.bots[turn % 2]) | {"bid": Content(b"%d\n" % bid)}
                said = (first, second)[turn % 2].run(Command(("sh", "bot.sh"), files, stdin="bid")).log.strip()
                if not said.isdigit() or int(said) <= bid:
                    break
                bid = int(said)
        return Bids(1 - turn % 2, bid)


class Duel:
    def __init__(self, files, settings, languages):
        self.house = files.under("house")

    def starter(self):
        return self.house

    def entry(self, folder):
        assert "raise-in-entry" not in folder, "no entry"
        return folder

    async def check(self, run, thorough):
        return Findings((), ())

    async def on_push(self, entry, run, counts):
        assert "raise-in-push" not in entry, "no push"
        if "say-what-is-no-text" in entry:
            return Outcome(Verdict.ACCEPTED, Fraction(1), "\udc80")
        bids = await run(Bout((entry, self.house), 0))
        details = Detail(Audience.TEAM, ("for the team",)), Detail(Audience.JURY, ("for the jury",))
        evidence = Evidence(tests=(await self.run_again(entry, "house", run),))
        return Outcome(Verdict.ACCEPTED, Fraction(1), f"reached {bids.highest}", details=details, evidence=evidence)

    async def run_again(self, entry, test, run):
        if test != "house":
            return None
        bids = await run(Bout((entry, self.house), 0))
        return CaseResult(test, Verdict.ACCEPTED, notes=(f"The last bid was {bids.highest}.",))

    def test_data(self, test):
        return None

    async def on_round(self, round_input, run):
        """A ladder: the winner of each bout meets the next team, from the bid that won."""
        for mistake in MISTAKES.keys() & {path for entry in round_input.entries.values() for path in entry}:
            return MISTAKES[mistake]()
        holder = round_input.state["holder"] if round_input.state else next(iter(round_input.entries))
        bid, bouts = 0, []
        for rival in [team for team in round_input.entries if team != holder]:
            bids = await run(Bout((round_input.entries[holder], round_input.entries[rival]), bid))
            bouts.append([holder, rival, bid])
            holder, bid = (holder, rival)[bids.winner], bids.highest
        outcomes = dict.fromkeys(round_input.entries, Outcome(Verdict.PARTIAL, Fraction(1, 3)))
        return RoundResult(
            outcomes | {holder: Outcome(Verdict.ACCEPTED, Fraction(1))}, {"holder": holder, "bouts": bouts}
        )


if __name__ == "__main__":
    KINDS["duel"] = Format(
        "house/",
        lambda files: "house/bot.sh" in files,
        lambda: ChallengeSettings,
        lambda _: {},
        Duel,
        Path(),
        has_rivals=True,
    )
    main()
