"""A team's page in a large contest, and what it costs pushes when every team has its page open."""

import asyncio
import random
import re
import statistics
import time
from itertools import count

import aiohttp

from pipeline.gateway.refresh_pace import LONGEST_WAIT
from tests.benchmarks.stage import cpu_seconds, say, timed, wait_until_idle
from tests.benchmarks.submissions import TEAMS, prepare
from tests.support.commands import DOME
from tests.support.servers import Server
from tests.support.tasks import WRONG
from tests.support.web import SCRIPT, get, seal_in, session

ATTEMPTS, PUSHES, TURNS = 50, 7, 2
PAGE_SECONDS, PUSH_RATIO, MOST_SHARE = 0.2, 1.1, 0.1
QUIET_SECONDS = 6
_SOURCES = (f"{WRONG}# {time.time()} {number}\n" for number in count())


def measure(scratch, _):
    print(f"\nTeams' pages, with {TEAMS} teams and {TEAMS * ATTEMPTS} submissions")
    yield from measure_contest(prepare(scratch / "contest", ATTEMPTS))


def measure_contest(folder):
    with Server(folder, command=DOME) as server:
        url, logins = f"{server.url}me/", [(row["team"], row["token"]) for row in server.ask("credentials")]
        sessions = [session(server, login) for login in logins]
        wait_until_idle(server)
        pages, times = [], []
        for headers in sessions:
            began = time.perf_counter()
            page = get(url, headers=headers)[1]
            times.append(time.perf_counter() - began)
            held = re.search(r'data-version="(\w+)"', page)[1]
            pages.append(headers | SCRIPT | {"X-Seal": seal_in(page), "X-Held": held})
        median, slow = statistics.median(times), statistics.quantiles(times, n=100)[-1]
        yield say("a page", f"{median * 1000:.0f} ms", f"99% within {slow * 1000:.0f} ms", slow <= PAGE_SECONDS)
        yield from asyncio.run(_with_and_without(server, url, pages))


async def _with_and_without(server, url, pages):
    """Takes turns between pushes with no page open and with all."""
    clone, alone, beside, shares = server.clone("student0"), [], [], []
    for _ in range(TURNS):
        idle = await _share_of_a_core(server)
        alone += await asyncio.to_thread(_pushes, clone)
        async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as client:
            following = [asyncio.create_task(_follow(client, url, page)) for page in pages]
            shares.append(await _share_of_a_core(server) - idle)
            beside += await asyncio.to_thread(_pushes, clone)
            for task in following:
                assert task.cancel(), task.result()
    alone, beside, share = statistics.median(alone), statistics.median(beside), statistics.mean(shares)
    return [
        say(
            "a push, all pages open",
            f"{beside * 1000:.0f} ms",
            f"{alone * 1000:.0f} ms with none",
            beside <= PUSH_RATIO * alone,
        ),
        say(
            "the server's CPU for them",
            f"{share:.0%}",
            f"beyond {idle:.0%} with none",
            share <= MOST_SHARE,
        ),
    ]


async def _follow(client, url, headers):
    """Does as `signed-in.js` does in a busy contest, where each team's rank has changed whenever its turn comes."""
    await asyncio.sleep(random.uniform(0, LONGEST_WAIT))
    while True:
        async with client.get(url, headers=headers, raise_for_status=True) as response:
            await response.read()
            wait = float(response.headers["X-Wait"])
        await asyncio.sleep(wait)


def _pushes(clone):
    times = []
    for _ in range(PUSHES):
        clone.commit({"task1/a.py": next(_SOURCES)})
        times.append(timed(clone.push, ref="+HEAD:try"))
    return times


async def _share_of_a_core(server):
    used = cpu_seconds(server)
    await asyncio.sleep(QUIET_SECONDS)
    return (cpu_seconds(server) - used) / QUIET_SECONDS
