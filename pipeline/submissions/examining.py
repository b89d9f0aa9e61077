"""Finds the evidence of a submission's judging, and runs its tests again. Nothing here changes a result."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from typing import TypeVar

from pipeline.grading.grader import Grader
from pipeline.grading.order import JobRequest, Urgency
from pipeline.kinds.jobs import Job, Runner
from pipeline.kinds.protocol import Kind, RoundInput
from pipeline.model.draws import round_seed
from pipeline.model.errors import JudgeError, as_judge_error
from pipeline.model.files import Tree
from pipeline.model.outcomes import CaseResult, Outcome, Verdict
from pipeline.model.submissions import NoVerdict, Submission
from pipeline.rounds.containment import judge_push, judge_round
from pipeline.rounds.entries import Entries, UnreadEntry
from pipeline.rounds.known_attempts import ruling
from pipeline.state.contest_state import ContestState
from pipeline.state.version_reader import VersionReader
from pipeline.store.evidence import EvidenceStore, Judged, StoredEvidence

R = TypeVar("R")
Judging = Callable[[Kind, Tree, Runner], Awaitable[Outcome]]


@dataclass(frozen=True)
class Stage:
    """One time at which a submission was judged: on its push, or in a round."""

    judged: Judged
    # The numbers of the deployments that may have judged it. A later one did only after a judge error.
    deployments: tuple[int, ...]
    judge: Judging


@dataclass
class _Replay:
    """A runner that gives the stored results of a judging. Without a result it runs the job aside, if it may."""

    grader: Grader
    salt: str
    aside: Runner | None
    has_missed: bool = field(default=False, init=False)

    async def __call__(self, job: Job[R]) -> R:
        if (result := await self.grader.recall(job, self.salt)) is not None:
            return result
        self.has_missed = True
        if not self.aside:
            raise JudgeError("The job's result is not stored.")
        return await self.aside(job)


@dataclass(frozen=True)
class Examiner:
    state: ContestState
    version_reader: VersionReader
    entries: Entries
    grader: Grader
    store: EvidenceStore
    seed: str

    def stages(self, submission: Submission) -> list[Stage]:
        """Returns when a submission was judged: on its push, and in the round of its verdict unless it met rivals."""
        deployments, push, name = self.state.deployments, submission.push, submission.challenge
        first = deployments.first_with(name, push.deployment)
        challenge, salt = first.challenges[name], ""
        by: tuple[int, ...] = (first.number,)
        if challenge.policy and push.round:
            number, salt = ruling(deployments, push, name)
            by = tuple(each.number for each in deployments.versions_of(name, number))

        async def on_push(kind: Kind, entry: Tree, run: Runner) -> Outcome:
            return await judge_push(kind, entry, run, bool(push.round))

        stages = [Stage(Judged(push.number, name, salt), by, on_push)]
        if submission.round and not challenge.has_rivals:
            stages += self._round(submission, submission.round)
        return stages

    async def evidence(self, submission: Submission, stage: Stage, may_run: bool) -> StoredEvidence | None:
        """Returns the evidence that is stored, or else that which the stored results of its jobs, or a run, give."""
        if stored := await self.store.get(stage.judged):
            return stored
        for deployment in stage.deployments:
            run = _Replay(self.grader, stage.judged.salt, self._aside(submission) if may_run else None)
            outcome = await stage.judge(*await self.kind_and_entry(submission, deployment), run)
            if outcome.verdict is not Verdict.JUDGE_ERROR and outcome.evidence:
                is_later = run.has_missed or submission.verdict is NoVerdict.NOT_JUDGED
                self.store.keep(stage.judged, found := StoredEvidence(deployment, outcome.evidence, is_later))
                return found
        return None

    async def run_again(self, submission: Submission, deployment: int, test: str) -> CaseResult | None:
        """Runs one test anew, or returns None if there is no such test. Raises JudgeError if that fails."""
        kind, entry = await self.kind_and_entry(submission, deployment)
        if isinstance(entry, UnreadEntry):
            raise entry.error
        with as_judge_error():
            return await kind.run_again(entry, test, self._aside(submission))

    async def kind_and_entry(self, submission: Submission, deployment: int, commit: str = "") -> tuple[Kind, Tree]:
        """Returns the challenge as that deployment has it, and the submission's entry, or that of another commit."""
        name = submission.challenge
        kind = (await self.version_reader.kinds(self.state.deployments.all[deployment]))[name]
        commit = commit or submission.push.commit
        return kind, await asyncio.to_thread(self.entries.at, submission.team, commit, name, kind)

    def _round(self, submission: Submission, number: int) -> list[Stage]:
        deployments, team, name = self.state.deployments, submission.team, submission.challenge
        by, salt = deployments.ruling(number, team, name, deployments.of_round(number).number)
        round_input = RoundInput(round_seed(self.seed, number, name), {}, None, salt=salt, wants_evidence=True)

        async def on_round(kind: Kind, entry: Tree, run: Runner) -> Outcome:
            result = await judge_round(kind, replace(round_input, entries={team: entry}), run)
            return result.outcomes.get(team, Outcome(Verdict.JUDGE_ERROR))

        judged = Judged(submission.push.number, name, salt, number)
        return [Stage(judged, (by,), on_round)] if name in deployments.all[by].challenges else []

    def _aside(self, submission: Submission) -> Runner:
        """Returns a runner whose results no judging will ever meet. It builds only what is not built yet.

        Like an attempt, it never runs beside a job whose output the team reads, to which it could pass a hidden test.
        """
        alone = submission.push.number, f"{submission.challenge} for the jury"
        request = JobRequest(Urgency.PUSH, "/jury", submission.team, alone)
        run = self.grader.runner(request, secrets.token_hex(8))

        async def aside(job: Job[R]) -> R:
            built = await self.grader.recall(job, "") if job.is_kept_at_home else None
            return built or await run(job)

        return aside
