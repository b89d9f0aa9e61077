from dataclasses import replace
from fractions import Fraction

import pytest

from pipeline.model.documents import encode
from pipeline.model.outcomes import Verdict
from pipeline.model.records import Attempt, Tally
from pipeline.model.spec import Challenge, ContestSpec, Policy, Schedule, Team
from pipeline.rules import attempts, icpc, points

SCHEDULE = Schedule(10, 600, None)


def pushes(*rows):
    """Each is a minute and a percentage, or a verdict, and perhaps each group's part of it."""
    found = []
    for number, (minute, earned, *groups) in enumerate(rows, 1):
        fraction = Fraction(0 if isinstance(earned, Verdict) else earned, 100)
        verdict = Verdict.ACCEPTED if fraction == 1 else Verdict.PARTIAL if fraction else earned or Verdict.WRONG_ANSWER
        shares = {str(n): Fraction(share, 100) for n, share in enumerate(groups)}
        found.append(Attempt(number, minute * 60, verdict, fraction, shares))
    return found


def policy(count="best", penalty="icpc", cap=None, cooldown=0):
    return Policy(count, penalty, cap, cooldown)


@pytest.mark.parametrize(
    ("count", "percent", "penalty"),
    [("best", 60, 20 + 20), ("once", 30, 10), ("last", 20, 40 + 60), ("min", 20, 40 + 60), ("groups", 90, 20 + 20)],
)
def test_which_attempt_counts(count, percent, penalty):
    made = pushes((1, Verdict.BUILD_ERROR), (10, 30, 30, 0), (20, 60, 0, 60), (30, 60, 0, 60), (40, 20, 20, 0))
    tally = attempts.tally(policy(count), made, SCHEDULE)
    assert (tally.fraction * 100, tally.penalty, tally.verdict) == (percent, penalty, Verdict.PARTIAL)


def test_a_rejection_costs_the_contests_own_minutes_which_are_stored_only_if_chosen():
    schedule = replace(SCHEDULE, penalty_minutes=5)
    assert attempts.tally(policy(), pushes((1, 0), (2, 0), (30, 100)), schedule).penalty == 40
    assert [encode(each).get("penalty_minutes") for each in (SCHEDULE, schedule)] == [None, 5]


def test_decay_falls_with_time_and_attempts_down_to_a_floor():
    def worth(*rows):
        return attempts.tally(policy("decay"), pushes(*rows), SCHEDULE).fraction

    assert worth((0, 100)) == 1
    assert worth((10, 0), (50, 100)) == Fraction(65, 100) * Fraction(9, 10)
    assert worth((0, 60), (99, 100)) == Fraction(60, 100)
    assert worth(*[(1, 0)] * 15, (99, 100)) == Fraction(3, 10)


@pytest.mark.parametrize(("kind", "penalty"), [("none", 0), ("submit_time", 13), ("icpc", 53)])
def test_a_penalty_rounds_up_and_counts_only_earlier_rejections(kind, penalty):
    made = pushes((1, 0), (2, Verdict.BUILD_ERROR), (3, Verdict.TIME_LIMIT), (12.01, 100), (20, 0), (30, 100))
    tally = attempts.tally(policy(penalty=kind), made, SCHEDULE)
    assert (tally.penalty, tally.tries, tally.solved) == (penalty, 3, 4)
    assert attempts.tally(policy(penalty=kind), made[:3], SCHEDULE).penalty == 0


def test_a_judge_error_is_pending_and_costs_nothing():
    tally = attempts.tally(
        policy("last"), pushes((1, Verdict.JUDGE_ERROR), (5, 100), (9, Verdict.JUDGE_ERROR)), SCHEDULE
    )
    assert (tally.fraction, tally.penalty, tally.pending) == (1, 5, 2)


def test_caps_and_cooldowns_pass_over_build_errors():
    made = pushes((1, 0), (2, Verdict.BUILD_ERROR))
    assert attempts.barred(policy(cap=2, cooldown=90), made, 150, "new") is None
    assert "Push a change in" in attempts.barred(policy(cooldown=90), made, 149, "new")
    assert "used your 1 attempt" in attempts.barred(policy("once"), made, 999, "new")
    assert "the same as in your last" in attempts.barred(policy(), made, 999, "")
    assert attempts.barred(policy("once", cooldown=90), pushes((1, Verdict.JUDGE_ERROR)), 61, "new") is None


@pytest.mark.parametrize(("elapsed", "down", "up"), [(0, 0, 0), (59.999, 0, 1), (60, 1, 1), (60.001, 1, 2)])
def test_minutes_round_down_under_the_icpc_rules_and_up_under_points(elapsed, down, up):
    task = Challenge("x", "", "", "", Fraction(1), {}, policy(penalty="icpc"))
    solve = Attempt(1, elapsed, Verdict.ACCEPTED, Fraction(1), {})
    for rules, minute in ((icpc, down), (points, up)):
        spec = rules.adapt(ContestSpec("", "", 1, SCHEDULE, {}, (), (task,)))
        assert attempts.tally(spec.challenges[0].policy, [solve], spec.schedule).penalty == minute


def standings(rules, earned):
    challenges = tuple(Challenge(name, "", "", "", Fraction(50), {}, policy()) for name in "xy")
    spec = rules.adapt(ContestSpec("", "", 1, SCHEDULE, {}, tuple(Team(name, name) for name in "abcd"), challenges))
    tallies = {
        (key[0], key[1]): Tally(Verdict.ACCEPTED, Fraction(f), penalty=p, minute=m) for key, (f, p, m) in earned.items()
    }
    found = rules.settle(spec, rules.settle(spec, rules.opening(spec), 1, tallies), 2, tallies)
    return [(each.team, each.rank, each.score, each.penalty) for each in found]


def test_points_are_earned_once_and_ties_share_a_rank():
    earned = {"ax": (1, 9, 9), "bx": ("1/2", 2, 2), "by": ("1/2", 3, 3), "cy": (1, 5, 5)}
    assert standings(points, earned) == [("b", 1, 50, 5), ("c", 1, 50, 5), ("a", 3, 50, 9), ("d", 4, 0, 0)]


def test_icpc_ranks_by_solved_then_penalty_then_the_last_solve():
    earned = {"ax": (1, 30, 30), "bx": (1, 30, 10), "cx": (1, 99, 99), "cy": (1, 99, 99), "dy": (1, 30, 30)}
    assert standings(icpc, earned) == [("c", 1, 2, 198), ("b", 2, 1, 30), ("a", 3, 1, 30), ("d", 3, 1, 30)]
