"""How many matches a ladder takes to rank bots of known strength, and whether it stays right for a month."""

import copy
import math
import os
import shutil
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from statistics import NormalDist, fmean, linear_regression, median

from tests.benchmarks.stage import say, unpack_release, verdict
from tests.support import ladders
from tests.support.ladders import Field

EARLIER_RELEASE = "600befd"
# Each is the bots, the players, the noise and the seeds. The ladder's constants were tuned on none of these seeds.
MAIN = [(500, 2, 0.5, (11, 31, 41)), (500, 4, 0.5, (12, 32, 42))]
OTHERS = [(500, 2, 0.1, (13,)), (150, 2, 1.0, (14,)), (300, 3, 0.35, (15,)), (1000, 6, 0.3, (16,))]
WIDER = [(bots, size, noise, (17,)) for bots in (120, 2000) for size in (2, 5, 10) for noise in (0.05, 0.3, 0.7)]
# A month of hourly rounds.
ROUNDS = 720
_ON_THE_EARLIER = """from ladders import Field
field = Field(*{case})
print(field.matches_to_rank(Field.round, {most}), field.matches_to_stay_ranked(Field.round, {most}))
"""


def measure(scratch, _):
    is_patient = bool(os.environ.get("PATIENT"))
    cases = [*MAIN, *OTHERS, *(WIDER if is_patient else ())]
    unpack_release(EARLIER_RELEASE, scratch / "earlier")
    shutil.copy(ladders.__file__, scratch / "earlier")
    with ProcessPoolExecutor() as pool:
        months = {rules: pool.submit(month, rules, 500 if is_patient else 100) for rules in ("dome", "points")}
        earlier = {case: pool.submit(matches_before, scratch / "earlier", case) for case in MAIN}
        counts = pool.map(matches, cases)
        print("\nLadders: matches until at most 5% of pairs are in the wrong order (target: half, to stay ranked)")
        for case, (ours, random) in zip(cases, counts, strict=True):
            print("  {} bots, {} players, noise {}".format(*case))
            bound = f"with no replacements, at best {ideal_share(case[2]):.2f}" if case[1] == 2 else ""
            _compare("from nothing", ours[0], random[0], bound)
            _compare("to stay ranked", ours[1], random[1], verdict(ours[1] <= random[1] / 2))
            if case in earlier:
                print(f"    {EARLIER_RELEASE} takes {' and '.join(earlier[case].result())}")
            yield ours[1] <= random[1] / 2
        for rules, figures in months.items():
            print(f"A month of hourly rounds under the {rules} rules")
            for label, figure, most in figures.result():
                shown = "{}" if isinstance(most, int) else "{:.1%}"
                yield say(label, shown.format(figure), f"at most {shown.format(most)}", figure <= most)


def _compare(label, ours, random, remark):
    print(f"    {label:<16} {ours:>8,}   random {random:>8,}   {ours / random:.2f} of it   {remark}", flush=True)


def matches(case):
    """Returns the median matches to rank a field, and then to keep it so: for the ladder, and at random."""
    *kind, seeds = case

    def counts(play):
        fields = [Field(*kind, seed) for seed in seeds]
        at_first = median(field.matches_to_rank(play) for field in fields)
        return at_first, median(field.matches_to_stay_ranked(play) for field in fields)

    return counts(Field.round), counts(Field.random_round)


def matches_before(folder, case):
    """Returns, in words, the same two figures on the first seed for the release that is unpacked in a folder."""
    most = 80_000 // case[1]
    line = [sys.executable, "-c", _ON_THE_EARLIER.format(case=(*case[:3], case[3][0]), most=most)]
    said = subprocess.run(line, cwd=folder, stdout=subprocess.PIPE, text=True, check=True).stdout
    return [f"over {most:,}" if word == "inf" else f"{int(word):,}" for word in said.split()]


def ideal_share(noise):
    """Returns what a match between two random bots tells of them, as a part of what one between equals does.

    That is Fisher's information. A bot weighs as much as the field is dense around it, as it does in the wrong pairs.
    In a field of which no bot is replaced, no pairing for two can take a smaller part of random pairing's matches.
    """
    normal, leads = NormalDist(), NormalDist(0, math.sqrt(1.5) / (noise * math.sqrt(2)))
    sample = [abs(leads.inv_cdf((step + 0.5) / 1000)) for step in range(1000)]
    told = [normal.pdf(lead) ** 2 / (normal.cdf(lead) * normal.cdf(-lead)) if lead < 6 else 0 for lead in sample]
    return fmean(told) * math.pi / 2


def month(rules, bots):
    """Plays a month, and then lets some teams push the same strength again. Returns each figure with its target."""
    field = Field(bots, seed=21, rules=rules)
    lines, wrong, misses, wait = [], [], [], 0
    for _ in range(ROUNDS):
        before = dict(field.strengths)
        field.replace_some()
        field.round()
        wait = max(
            [wait, *(idle for team, idle in field.state.idle.items() if not field.state.records[team].is_settled)]
        )
        if field.rounds > ROUNDS // 10:
            misses += [abs(field.lead(team)) for team, strength in before.items() if strength != field.strengths[team]]
            wrong.append(field.wrong_pairs())
            lines.append(linear_regression(list(field.strengths.values()), list(field.state.ratings().values())))
    first, last = lines[0], lines[-1]
    return [
        ("wrong pairs in the last week", fmean(wrong[-168:]), 0.03),
        ("a new bot's miss after a round", fmean(misses), 0.08),
        ("drift of an average bot", abs(last.intercept - first.intercept) / first.slope / 4, 0.05),
        ("drift of the scale", abs(last.slope / first.slope - 1), 0.2),
        ("the longest wait, in rounds", wait, 6),
        ("gain by pushing until lucky", max(gain(copy.deepcopy(field), every) for every in (3, 30)), 0.005),
    ]


def gain(field, every):
    """Returns the mean lead over their true places of teams that push anew, every so many rounds, if they have none."""
    teams, leads = sorted(field.strengths, key=field.strengths.get)[5::10], []
    for number in range(90):
        asking = [team for turn, team in enumerate(teams) if (number + 7 * turn) % every == 0]
        field.push({team: field.strengths[team] for team in asking if field.lead(team) <= 0})
        field.replace_some(but=teams)
        field.round()
        leads += map(field.lead, teams)
    return fmean(leads)
