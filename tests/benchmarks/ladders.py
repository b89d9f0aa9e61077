"""How many matches a ladder takes to rank bots of known strength, and whether it stays right for a month."""

import copy
import math
import os
from concurrent.futures import ProcessPoolExecutor
from statistics import NormalDist, fmean, linear_regression, median

from tests.benchmarks.stage import say, verdict
from tests.support.ladders import Field

# Each is the bots, the players, the noise and the margin of a tie.
FIELDS = [
    *((500, 2, noise, margin) for noise, margin in ((0.5, 0), (0.1, 0), (0.7, 0), (0.5, 0.3), (0.3, 0.6))),
    *((500, 4, noise, margin) for noise, margin in ((0.5, 0), (1.0, 0), (0.5, 0.2))),
]
WIDER = [(bots, size, noise, 0) for bots in (120, 2000) for size in (2, 5, 10) for noise in (0.05, 0.3, 0.7)]
# The ladder's constants were tuned on none of these.
SEEDS = (51, 52, 53)
# A count is given up after so many matches for each bot.
MOST = 400
# A month of hourly rounds.
ROUNDS = 720


def measure(*_):
    is_patient = bool(os.environ.get("PATIENT"))
    cases = [*FIELDS, *(WIDER if is_patient else ())]
    with ProcessPoolExecutor() as pool:
        counts = pool.map(matches, cases)
        months = {rules: pool.submit(month, rules, 500 if is_patient else 100) for rules in ("dome", "points")}
        print("\nLadders: matches until at most 5% of pairs are in the wrong order (target: half of random pairing's)")
        for case, (ours, random) in zip(cases, counts, strict=True):
            bots, players, noise, margin = case
            print(f"  {bots} bots, {players} players, noise {noise}, ties within {margin}")
            yield _compare("from nothing", ours[0], random[0], MOST * bots)
            yield _compare("to stay ranked", ours[1], random[1], MOST * bots)
            if players == 2 and not margin:
                print(f"    a random match tells {ideal_share(noise):.2f} of what one between equals does")
        for rules, figures in months.items():
            print(f"A month of hourly rounds under the {rules} rules")
            for label, figure, most in figures.result():
                shown = "{}" if isinstance(most, int) else "{:.1%}"
                yield say(label, shown.format(figure), f"at most {shown.format(most)}", figure <= most)


def _compare(label, ours, random, most):
    ratio = ours / min(random, most)
    ours, random = (f"{count:,}" if count < math.inf else f"over {most:,}" for count in (ours, random))
    print(f"    {label:<16} {ours:>12}   random {random:>12}   {ratio:.2f} of it   {verdict(ratio <= 0.5)}", flush=True)
    return ratio <= 0.5


def matches(case):
    """Returns the median matches to rank a field, and then to keep it so: for the ladder, and at random."""

    def counts(play):
        fields, most = [Field(*case, seed) for seed in SEEDS], MOST * case[0]
        at_first = median(field.matches_to_rank(play, most) for field in fields)
        return at_first, median(field.matches_to_stay_ranked(play, most) for field in fields)

    return counts(Field.round), counts(Field.random_round)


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
    gains = [fmean(gain(copy.deepcopy(field), every, tenth) for tenth in range(10)) for every in (3, 30)]
    return [
        ("wrong pairs in the last week", fmean(wrong[-168:]), 0.03),
        ("a new bot's miss after a round", fmean(misses), 0.08),
        ("drift of an average bot", abs(last.intercept - first.intercept) / first.slope / 4, 0.05),
        ("drift of the scale", abs(last.slope / first.slope - 1), 0.2),
        ("the longest wait, in rounds", wait, 6),
        ("gain by pushing until lucky", max(gains), 0.005),
    ]


def gain(field, every, tenth):
    """Returns the mean lead over their true places of a tenth of the teams.

    Every so many rounds, each of those pushes the same strength anew, unless it has a lead.
    """
    teams, leads = sorted(field.strengths, key=field.strengths.get)[tenth::10], []
    for number in range(90):
        asking = [team for turn, team in enumerate(teams) if (number + 7 * turn) % every == 0]
        field.push({team: field.strengths[team] for team in asking if field.lead(team) <= 0})
        field.replace_some(but=teams)
        field.round()
        leads += map(field.lead, teams)
    return fmean(leads)
