"""Who is blamed when one of two programs that talk to each other waits too long."""

import signal
import threading
from contextlib import closing
from dataclasses import replace

import pytest

from pipeline.model.errors import JudgeError
from pipeline.model.limits import MIB, Limits
from pipeline.sandbox.dialogue import converse
from pipeline.sandbox.kernel import pidfd_send_signal
from pipeline.sandbox.pool import Pool, Sandboxes
from pipeline.sandbox.runs import Breach, Command

LIMITS = Limits(time=1, wall=1, memory=128 * MIB, output=MIB, disk=MIB, processes=20)
ASKS = Command(("sh", "-c", "echo question; read answer"), {})


@pytest.fixture
def sides():
    with (
        closing(Pool(None)) as pool,
        Sandboxes(pool).open(replace(LIMITS, wall=60)) as host,
        Sandboxes(pool).open(LIMITS) as guest,
    ):
        for sandbox in (host, guest):
            sandbox.run(Command(("true",), {}))
        yield host, guest


def test_a_guest_that_never_answers_is_blamed(sides):
    host, guest = sides
    _, run = converse((host, ASKS), (guest, Command(("sleep", "60"), {})), lambda _: True)
    assert run.breach is Breach.WALL


def test_a_guest_whose_host_is_held_back_is_not(sides):
    host, guest = sides
    runner = host._box._process
    pidfd_send_signal(runner, signal.SIGSTOP)
    threading.Timer(2.5, pidfd_send_signal, (runner, signal.SIGCONT)).start()
    with pytest.raises(JudgeError, match="too busy"):
        converse((host, ASKS), (guest, Command(("sh", "-c", "read question; echo answer"), {})), lambda _: True)
