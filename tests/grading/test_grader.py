"""The order of work, with jobs that only note that they ran."""

import asyncio
import os
from dataclasses import dataclass

import pytest

from pipeline.grading.cache import DiskCache, ResultCache
from pipeline.grading.grader import TRIES, Grader
from pipeline.grading.local import LocalExecutor
from pipeline.grading.machines import Declined, Load, Lost
from pipeline.grading.order import SEALED, JobRequest, Urgency
from pipeline.kinds.jobs import Job
from pipeline.model.errors import JudgeError
from pipeline.sandbox.toolchains import Toolchain


@dataclass(frozen=True)
class Echo(Job[str]):
    result = str
    semantics = 1
    word: str
    toolchain: Toolchain | None = None

    def execute(self, tools):
        tools.append(self.word)
        if self.word == "fail":
            raise JudgeError("It broke.")
        return self.word.upper()


class OneSlot(LocalExecutor):
    """It lends a job a list, in place of its sandboxes and builds."""

    def __init__(self):
        self.slots = 1
        self.words = []

    async def execute(self, job):
        await asyncio.sleep(0.001)
        return job.execute(self.words)

    def rest(self):
        pass


def ran(requests, results=None):
    """Each request is a word, an urgency and an owner."""
    executor = OneSlot()

    async def main():
        grader = Grader(executor, results)
        jobs = (grader.runner(JobRequest(urgency, owner))(Echo(word)) for word, urgency, owner in requests)
        assert await asyncio.gather(*jobs) == [word.upper() for word, *_ in requests]

    asyncio.run(main())
    return executor.words


def test_pushes_go_first_and_teams_take_turns():
    requests = [("first", Urgency.LATER, "x"), ("later", Urgency.LATER, "x"), ("round", Urgency.ROUND, "x")]
    requests += [(word, Urgency.PUSH, word[0]) for word in ("a1", "a2", "a3", "b1", "b2")]
    assert ran(requests) == ["first", "a1", "b1", "a2", "b2", "a3", "round", "later"]


def test_a_sealed_round_gets_every_other_turn_however_many_teams_wait():
    requests = [(word, Urgency.PUSH, word) for word in "abcde"]
    requests += [(word, SEALED.urgency, SEALED.owner) for word in "123"]
    assert "".join(ran(requests)) == "a1b2c3de"


def test_a_job_that_several_want_runs_once_at_the_highest_urgency():
    requests = [("first", Urgency.ROUND, "x"), ("other", Urgency.ROUND, "x"), ("shared", Urgency.LATER, "x")]
    assert ran([*requests, ("shared", Urgency.PUSH, "a")]) == ["first", "shared", "other"]


def test_a_stored_result_runs_nothing(tmp_path):
    assert ran([("old", Urgency.PUSH, "a")], ResultCache(tmp_path)) == ["old"]
    assert ran([("old", Urgency.PUSH, "a"), ("new", Urgency.PUSH, "a")], ResultCache(tmp_path)) == ["new"]


def test_a_job_that_nobody_wants_any_more_is_dropped_and_a_failure_is_not_kept():
    executor = OneSlot()

    async def main():
        grader = Grader(executor, None)
        run = grader.runner(JobRequest(Urgency.PUSH, "a"))
        first, dropped = (asyncio.create_task(run(Echo(word))) for word in ("first", "dropped"))
        await asyncio.sleep(0)
        dropped.cancel()
        await first
        for _ in range(2):
            with pytest.raises(JudgeError, match="It broke"):
                await run(Echo("fail"))
        assert grader.backlog == 0

    asyncio.run(main())
    assert executor.words == ["first"] + ["fail"] * 2 * TRIES


def test_a_cache_stays_within_its_size_and_ignores_a_torn_file(tmp_path):
    cache = DiskCache(tmp_path, 100_000)
    for number in range(50):
        cache.write(str(number), b"x" * 10_000)
        os.utime(tmp_path / str(number), (number, number))
    assert sum(path.stat().st_size for path in tmp_path.iterdir()) <= 100_000
    assert (cache.read("0"), cache.read("49")) == (None, b"x" * 10_000)
    os.truncate(tmp_path / "49", 5000)
    assert cache.read("49") is None


class Away(OneSlot):
    """A worker with no pinned toolchain, which fails each job in this way."""

    name = "away"

    def __init__(self, failure=None):
        super().__init__()
        self.failure = failure

    def takes(self, toolchains):
        return toolchains == {()}

    async def execute(self, job):
        result = await super().execute(job)
        if self.failure:
            raise self.failure
        return result


def with_worker(worker):
    server = OneSlot()
    server.machines = lambda: [server, worker]
    return server, Grader(server, None)


@pytest.mark.parametrize(("failure", "tries"), [(Lost, 2), (Declined, 1)])
def test_what_a_worker_does_not_finish_runs_on_the_server(failure, tries):
    async def main():
        server, grader = with_worker(worker := Away(failure))
        assert await grader.runner(JobRequest(Urgency.ROUND, "x"))(Echo("job")) == "JOB"
        assert (worker.words, server.words) == (["job"] * tries, ["job"])

    asyncio.run(main())


def test_a_job_that_a_worker_cannot_take_keeps_its_turn_and_holds_up_no_other_team():
    async def main():
        server, grader = with_worker(worker := Away())
        pinned = Toolchain(("lua",), "")
        jobs = {"a": Echo("a"), "b": Echo("b", pinned), "c": Echo("c"), "d": Echo("d", pinned)}
        results = asyncio.gather(*(grader.runner(JobRequest(Urgency.PUSH, team))(job) for team, job in jobs.items()))
        await asyncio.sleep(0)
        assert grader.executors == [Load("server", 1, 1, ""), Load("away", 1, 1, "")]
        await results
        assert (server.words, worker.words) == (["a", "b", "d"], ["c"])

    asyncio.run(main())


def test_an_attempt_never_runs_beside_other_work_whose_output_its_team_reads():
    class Roomy(OneSlot):
        async def execute(self, job):
            together.append({*self.words, job.word})
            self.words.append(job.word)
            await asyncio.sleep(0.01)
            self.words.remove(job.word)
            return job.word

    async def ask():
        executor = Roomy()
        executor.slots = 9
        grader = Grader(executor, None)
        wants = {
            "try": JobRequest(Urgency.PUSH, "a", "a"),
            "second": JobRequest(Urgency.PUSH, "a", "a", (2, "sum")),
            "first-1": JobRequest(Urgency.PUSH, "/", "a", (1, "sum")),
            "first-2": JobRequest(Urgency.ROUND, "a", "a", (1, "sum")),
            "later try": JobRequest(Urgency.PUSH, "a", "a"),
            "rival": JobRequest(Urgency.PUSH, "b", "b"),
        }
        await asyncio.gather(*(grader.runner(request)(Echo(word)) for word, request in wants.items()))

    together = []
    asyncio.run(ask())
    assert together[1] == {"try", "rival"}
    own = [words - {"rival"} for words in together[2:]]
    assert own == [{"first-1"}, {"first-1", "first-2"}, {"second"}, {"later try"}]


def test_a_round_does_not_wait_behind_an_attempt_that_a_rush_of_pushes_keeps_from_a_slot():
    executor = OneSlot()

    async def main():
        grader = Grader(executor, None)
        wants = {f"rush-{number}": JobRequest(Urgency.PUSH, "b", "b") for number in range(4)}
        wants |= {
            "let go": JobRequest(Urgency.ROUND, "a", "a", (1, "sum")),
            "round": JobRequest(Urgency.PUSH, "/", "a", (2, "sum")),
        }
        await asyncio.gather(*(grader.runner(request)(Echo(word)) for word, request in wants.items()))

    asyncio.run(main())
    assert executor.words == ["rush-0", "round", "rush-1", "rush-2", "rush-3", "let go"]


def test_a_team_that_holds_every_slot_gives_one_up_to_another_and_loses_no_job():
    class Stuck(OneSlot):
        async def execute(self, job):
            self.words.append(job.word)
            if job.word == "quick":
                self.free.set()
            await self.free.wait()
            return job.word

    executor = Stuck()
    executor.slots, executor.free = 2, asyncio.Event()

    async def main():
        grader = Grader(executor, None)
        owners = {"slow-1": "a", "slow-2": "a", "slow-3": "a", "quick": "b"}
        jobs = (grader.runner(JobRequest(Urgency.PUSH, team, team))(Echo(word)) for word, team in owners.items())
        assert await asyncio.gather(*jobs) == list(owners)

    asyncio.run(main())
    assert executor.words == ["slow-1", "slow-2", "quick", "slow-3", "slow-2"]


class Held(OneSlot):
    """A machine with two slots, whose jobs run until they are let go."""

    def __init__(self):
        self.slots = 2
        self.running = {}
        self.mixed = False

    async def execute(self, job):
        self.running[job.word] = asyncio.Event()
        self.mixed |= len({word[0] for word in self.running}) > 1
        try:
            await self.running[job.word].wait()
        finally:
            del self.running[job.word]
        return job.word


@pytest.mark.parametrize("count", [1, 2])
@pytest.mark.parametrize(("hidden", "attempt"), [("round", None), ("attempts", None), ("round", (1, "y"))])
def test_hidden_input_and_shown_output_share_a_machine_only_if_there_is_no_other(count, hidden, attempt):
    async def main():
        machines = [Held() for _ in range(count)]
        machines[0].machines = lambda: machines
        grader = Grader(machines[0], None)

        def ask(word, request):
            return asyncio.create_task(grader.runner(request)(Echo(word)))

        def of_hidden(team):
            is_round = hidden == "round"
            return JobRequest(Urgency.ROUND, "/x") if is_round else JobRequest(Urgency.PUSH, team, team, (1, "x"))

        jobs = [ask(f"h{number}", of_hidden(str(number))) for number in range(4)]
        await asyncio.sleep(0.01)
        # While there is only one sort, it has every slot.
        assert [len(each.running) for each in machines] == [2] * count
        jobs.append(shown := ask("s", JobRequest(Urgency.PUSH, "a", "a", attempt)))
        jobs += [ask(f"h{number}", of_hidden(str(number))) for number in range(4, 30)]
        if hidden == "round":
            # Background work gives way by itself.
            async with asyncio.timeout(60):
                while not any("s" in each.running for each in machines):
                    await asyncio.sleep(0.01)
        while not all(job.done() for job in jobs):
            for each in machines:
                if each.running:
                    next(iter(each.running.values())).set()
            await asyncio.sleep(0.002)
            assert shown.done() or sum(job.done() for job in jobs) < 15
        assert any(each.mixed for each in machines) == (count == 1)

    asyncio.run(main())
