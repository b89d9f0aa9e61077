"""Where a request ends, and how much room it may take."""

import asyncio
import gzip
import hashlib
from unittest.mock import AsyncMock

import pytest
from dulwich.protocol import pkt_line

from pipeline.gateway.git_processes import CHUNK
from pipeline.gateway.push_request import PushRequest
from pipeline.gateway.smart_http import inflating
from pipeline.model.errors import BadInput
from pipeline.model.records import MAIN, Update
from pipeline.pushes.spool import OWN_BYTES, SHARED_UPLOADS, Spool

OLD, NEW = "1" * 40, "2" * 40
COMMAND = pkt_line(f"{OLD} {NEW} {MAIN}\0 side-band-64k".encode())
EMPTY_PACK = b"PACK\0\0\0\2\0\0\0\0"


@pytest.mark.parametrize("step", [1, 7, 1000])
def test_a_request_is_whole_at_its_last_byte_and_not_before(step):
    data = pkt_line(f"shallow {OLD}\n".encode()) + COMMAND + b"0000" + EMPTY_PACK + hashlib.sha1(EMPTY_PACK).digest()
    request = PushRequest()
    for start in range(0, len(data), step):
        assert not request.is_whole
        request.take(data[start : start + step])
    assert (request.is_whole, request.updates, request.capabilities) == (True, [Update(MAIN, NEW)], {"side-band-64k"})


@pytest.mark.parametrize(
    "data",
    [
        b"GET /",
        b"0001",
        pkt_line(f"{OLD} {NEW} {MAIN}\0push-options".encode()) + b"0000" + b"0001",
        COMMAND * 2,
        pkt_line(f"{OLD} {NEW} refs/heads/x\n{OLD} {NEW} {MAIN}".encode()),
        pkt_line(f"shallow {OLD}".encode()) * 30_000,
    ],
    ids=["no packet", "a delimiter", "one among options", "one ref twice", "a second line", "without end"],
)
def test_commands_that_git_might_read_otherwise_are_refused(data):
    with pytest.raises(BadInput):
        PushRequest().take(data)


def test_a_small_request_that_inflates_hugely_lets_other_work_go_on_after_each_piece():
    async def inflate():
        read, happened = inflating(AsyncMock(side_effect=[gzip.compress(bytes(100 * CHUNK)), b""])), []
        while piece := await read():
            happened.append(len(piece))
            asyncio.get_running_loop().call_soon(happened.append, "other work")
        return happened

    assert asyncio.run(inflate())[:199] == [CHUNK, "other work"] * 99 + [CHUNK]


def test_teams_that_fill_the_spool_leave_every_other_its_own_room(tmp_path):
    spool, largest = Spool(tmp_path), OWN_BYTES

    def upload(team):
        spool.append(file := spool.new_file(team), b"x" * largest, largest)
        return file

    held = [upload(f"t{number}") for number in range(SHARED_UPLOADS) for _ in range(2)]
    with pytest.raises(BadInput, match="Your team is sending too much"):
        upload("t0")
    upload("otters")
    with pytest.raises(BadInput, match="full of large pushes"):
        upload("otters")
    spool.discard(held[0])
    upload("otters")
    assert Spool(tmp_path).recover() == {}
    assert not any(tmp_path.iterdir())
