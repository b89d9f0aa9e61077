"""What is known of the teams' attempts without reading or judging anything."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache

from pipeline import wording
from pipeline.model.deployments import Deployments
from pipeline.model.history import Key
from pipeline.model.outcomes import Outcome, Verdict
from pipeline.model.overrules import outcome_of, overruled
from pipeline.model.pushes import Pushes
from pipeline.model.records import Attempt, Receipt, Reply, Status
from pipeline.model.spec import Policy
from pipeline.rounds.plan import RoundPlan
from pipeline.rounds.sources import Sources
from pipeline.rules import attempts as rules
from pipeline.rules.lateness import discounted


@dataclass
class KnownAttempts:
    """Keeps the sources of pushes and the outcomes of attempts, and tells from them which attempts count."""

    pushes: Pushes
    sources: Sources = field(default_factory=Sources)
    # By team: a number that grows whenever something is learnt of its pushes.
    versions: Counter[str] = field(default_factory=Counter)
    # The pushes that became attempts when their task arrived, each with that task.
    early_solutions: list[tuple[Receipt, str]] = field(default_factory=list)
    # By task and salt, and then by receipt.
    _outcomes: dict[tuple[str, str], dict[int, Outcome]] = field(default_factory=dict)

    def recall(self, number: int, replies: Mapping[str, Reply]) -> None:
        """Takes in the replies that a push got before this launch, so that it is not judged again."""
        # A judge error may have come before the push's sources were known.
        if all(r.source or not r.outcome or r.outcome.verdict is not Verdict.JUDGE_ERROR for r in replies.values()):
            self.sources.add(number, {name: reply.source for name, reply in replies.items() if reply.source})
        for name, reply in replies.items():
            if reply.source and reply.outcome and reply.outcome.verdict is not Verdict.JUDGE_ERROR:
                self._outcomes.setdefault((name, reply.salt), {})[number] = gist(reply.outcome)

    def add_sources(self, push: Receipt, sources: Mapping[str, str]) -> None:
        self.sources.add(push.number, sources)
        self.versions[push.team] += 1

    def add_outcome(self, push: Receipt, name: str, salt: str, outcome: Outcome) -> None:
        self._outcomes.setdefault((name, salt), {})[push.number] = gist(outcome)
        self.versions[push.team] += 1

    def forget_outcome(self, push: Receipt, name: str, salt: str) -> None:
        del self._outcomes[name, salt][push.number]
        self.versions[push.team] += 1

    def outcome(self, deployments: Deployments, push: Receipt, name: str) -> Outcome | None:
        return self._outcomes.get((name, ruling(deployments, push, name)[1]), {}).get(push.number)

    def open_tasks(self, plan: RoundPlan, among: Collection[str] | None = None) -> dict[str, list[str]]:
        """Returns by team the tasks whose status may differ from the settled one. All others are as they were.

        With `among`, it looks only at those of the plan's teams.
        """
        teams = plan.teams if among is None else among
        found: dict[str, list[str]] = {}
        for team in teams if any(each.policy for each in plan.spec.challenges) else ():
            if self._pushes(plan, team, plan.settled_round):
                found[team] = plan.tasks_of(team)
        for team, name in plan.outdated:
            if (among is None or team in among) and name not in found.setdefault(team, []):
                found[team].append(name)
        return found

    def walk(self, plan: RoundPlan, key: Key, made: list[Attempt], before: int | None = None) -> Iterator[Receipt]:
        """Fills `made` with a team's attempts at a task, up to the plan's round or to the receipt `before`.

        It starts from the settled attempts, where those still hold. It yields each push whose sources or outcome it
        lacks, and may be resumed once they have been added.
        """
        team, name = key
        since = 0 if key in plan.outdated else plan.settled_round
        if since and (status := plan.statuses.get(key)):
            made += (each for each in status.attempts if before is None or each.receipt < before)
        challenge, overrules = plan.challenges[name], plan.overrules_of(key)
        for push in self._pushes(plan, team, since):
            if before is not None and push.number >= before:
                return
            if push.number not in self.sources:
                yield push
            if (overrule := overrules.get(push.number)) and overrule.is_ignored:
                continue
            if (source := self.sources[push.number].get(name)) and not barred(plan, push, name, made, source):
                given = outcome_of(overrule.verdict) if overrule and overrule.verdict else None
                if not (given or self.outcome(plan.deployments, push, name)):
                    yield push
                got = given or self.outcome(plan.deployments, push, name)
                assert got
                if push.time > plan.due(challenge, team):
                    got = gist(discounted(got, challenge.late_factor))
                made.append(Attempt(push.number, push.elapsed, got.verdict, got.fraction, got.groups, source))

    def status(self, plan: RoundPlan, key: Key, made: Sequence[Attempt]) -> Status | None:
        """Returns the status that these attempts give, or None if they are the settled ones and those still hold."""
        team, name = key
        old, policy = plan.statuses.get(key), plan.challenges[name].policy
        assert policy
        holds = plan.settled_round and key not in plan.outdated
        decisions = overruled(plan.overrules_of(key))
        if not (made or old or decisions) or (old and holds and len(old.attempts) == len(made)):
            return None
        counted = rules.tally(policy, made, plan.spec.schedule)
        commit = self.pushes.counted(team, plan.round) or plan.deployments.starter(team)
        return Status(team, name, plan.round, commit, "", counted, bool(counted.pending), tuple(made), (), decisions)

    def _pushes(self, plan: RoundPlan, team: str, since: int) -> Sequence[Receipt]:
        # A push may follow a deploy that came while this plan was being judged.
        latest = plan.deployments.latest.number
        return [push for push in self.pushes.between(team, since, plan.round) if push.deployment <= latest]


def gist(outcome: Outcome) -> Outcome:
    """Returns an outcome without its details and evidence. Equal ones are the same object, to save memory."""
    return _shared_outcome(outcome.verdict, outcome.fraction, outcome.summary, tuple(outcome.groups.items()))


def _outcome(verdict: Verdict, fraction: Fraction, summary: str, groups: tuple[tuple[str, Fraction], ...]) -> Outcome:
    return Outcome(verdict, fraction, summary, dict(groups))


_shared_outcome: Callable[..., Outcome] = lru_cache(4096)(_outcome)


def ruling(deployments: Deployments, push: Receipt, name: str) -> tuple[int, str]:
    """Returns the number of the deployment that judges an attempt, and the salt of any rejudge of it."""
    deployment = push.deployment
    if name not in deployments.all[deployment].challenges:
        deployment = deployments.first_with(name, deployment).number
    return deployments.ruling(push.round or 0, push.team, name, deployment)


def policy_of(deployments: Deployments, push: Receipt, name: str) -> Policy:
    """Returns the policy that an attempt is judged under. A cap that is deployed later does not reach back."""
    policy = deployments.all[ruling(deployments, push, name)[0]].challenges[name].policy
    assert policy
    return policy


def barred(plan: RoundPlan, push: Receipt, name: str, earlier: Sequence[Attempt], source: str) -> str | None:
    """Returns why a push is no attempt at that task, or None if it is one."""
    challenge = plan.challenges[name]
    if not challenge.late_factor and push.time > (due := plan.due(challenge, push.team)):
        return f"not judged: it was due at {wording.moment(due, plan.timezone)}"
    policy, overrule = policy_of(plan.deployments, push, name), plan.overrules_of((push.team, name)).get(push.number)
    # A verdict of the jury's passes a cap or a cooldown, unless only the first attempt can count.
    if overrule and overrule.verdict and policy.count != "once":
        return None
    return rules.barred(policy, earlier, push.elapsed, source)
