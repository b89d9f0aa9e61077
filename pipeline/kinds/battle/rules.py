"""Pure rules for the sizes that a battle is fought at, what the solver reaches, and how that splits the points."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import count

from pipeline.kinds.battle.settings import BattleSettings
from pipeline.kinds.fightable import Fought

# A schedule yields each size, is sent how that fight went, and returns what the solver has reached.
Schedule = Generator[int, Fought, float]


@dataclass(frozen=True)
class Rules:
    """The rules of one challenge's battles. `min_size` is the smallest size that its task allows."""

    settings: BattleSettings
    is_classic: bool
    min_size: int

    @property
    def is_by_size(self) -> bool:
        return self.settings.battle_type == "iterated"

    def is_won(self, fought: Fought) -> bool:
        return fought.worth >= self.settings.needed

    def objection(self, is_approximable: bool) -> str:
        """Returns why the settings do not suit the task, or nothing if they do."""
        settings = self.settings
        if settings.needed != 1 and not is_approximable:
            return "This task is not approximable. Leave approx_ratio at 1."
        name = "iter_cap" if self.is_by_size else "approx_inst_size"
        if (size := getattr(settings, name)) < self.min_size:
            return f"{name} is {size}, below the task's smallest size. Make it {self.min_size} or more."
        return ""

    def schedule(self) -> Schedule:
        """Returns the schedule of one round of a battle."""
        if not self.is_by_size:
            return self._averaged()
        return self._classic_iterated() if self.is_classic else self._iterated()

    def _classic_iterated(self) -> Schedule:
        """Yields the classic engine's sizes: the steps grow until a loss, and then start again from the last win."""
        size, cap, power = self.min_size, self.settings.iter_cap, self.settings.iter_exponent
        best = step = 0
        while True:
            if self.is_won((yield size)):
                best = max(best, size)
            elif step <= 1:
                return best
            else:
                cap, size, step = size, size - step**power, 0
            if size >= cap:
                return best
            step += 1
            size, step = (size + step**power, step) if size + step**power < cap else (size + 1, 1)

    def _iterated(self) -> Schedule:
        """Yields 4.x's sizes: it steps up to the cap, starts again above the best, and quits on a failing generator."""
        cap, best, forfeits = self.settings.iter_cap, 0, 0
        while (size := max(self.min_size, best + 1)) <= cap:
            for step in count(1):
                fought = yield size
                forfeits = forfeits + 1 if fought.is_forfeit else 0
                if forfeits >= self.settings.max_generator_errors:
                    return cap
                if not self.is_won(fought):
                    cap = size - 1
                    break
                if (best := size) == cap:
                    break
                size = min(size + step**self.settings.iter_exponent, cap)
        return best

    def _averaged(self) -> Schedule:
        fights = []
        for _ in range(self.settings.approx_iterations):
            fights.append((yield self.settings.approx_inst_size))
        return self.mean(fights)

    def mean(self, fights: Sequence[Fought]) -> float:
        """Returns the mean worth of some fights. In an improving battle, each weighs more than the one before."""
        settings = self.settings
        growth = Fraction(str(settings.weighting)) if settings.battle_type == "improving" else Fraction(1)
        weights = [growth**number for number in range(len(fights))]
        return float(sum(w * Fraction(each.worth) for w, each in zip(weights, fights, strict=True)) / sum(weights))

    def words(self, result: float) -> str:
        return f"{round(result)}" if self.is_by_size else f"{result:.0%}"

    def share(self, own: Sequence[float], rival: Sequence[float]) -> Fraction:
        """Returns a team's share of a pair's points, by what their solvers reached in each round that both played."""
        rounds = [(Fraction(str(a)), Fraction(str(b))) for a, b in zip(own, rival, strict=False)]
        if not self.is_classic:
            rounds = [(sum((a for a, _ in rounds), Fraction(0)), sum((b for _, b in rounds), Fraction(0)))]
        return sum((a / (a + b) if a + b else Fraction(1, 2) for a, b in rounds), Fraction(0)) / len(rounds)

    def points(self, shares: Sequence[Fraction]) -> Fraction:
        """Returns a team's points. Each classic pair fights for all of them, while 4.x gives them once in all."""
        return self.settings.battle_points * sum(shares, Fraction(0)) / (1 if self.is_classic else len(shares))
