"""Proves that a worker has the server's toolchains: the server sends a demand, and the worker says what it lacks."""

import asyncio
import json
import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from pydantic import PositiveInt

from pipeline import conda
from pipeline.grading.inventory import Inventory, broken_languages, our_places, our_version, shortfall, take_inventory
from pipeline.grading.local import LocalExecutor
from pipeline.grading.machines import Declined, Toolchains
from pipeline.model.documents import decode, encode
from pipeline.model.errors import BadInput, JudgeError
from pipeline.sandbox.box import Box
from pipeline.sandbox.bubblewrap import View
from pipeline.sandbox.pool import Pool, Sandboxes
from pipeline.sandbox.toolchains import toolchain

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Demand:
    """What the server asks of a worker before it gives it the jobs of one toolchain."""

    version: str
    places: dict[str, str]
    pinned: conda.Packages
    inventory: Inventory


@dataclass(frozen=True)
class Offer:
    """A worker's answer to a demand."""

    name: str
    slots: PositiveInt
    # Why it cannot meet the demand, or nothing.
    gap: str


async def demand_for(pinned: conda.Packages, local: LocalExecutor) -> str:
    """Returns the server's demand as JSON, once it can be made."""
    while True:
        try:
            return json.dumps(encode(Demand(our_version(), our_places(), pinned, await take_inventory(pinned, local))))
        except Exception as error:
            log.warning("Workers have to wait, since a toolchain cannot be described: %s", error)
            await asyncio.sleep(30)


class ProvenSandboxes(Sandboxes):
    """Sandboxes that decline an unproven toolchain. One would start without it, and the entry would take the blame."""

    def __init__(self, pool: Pool, proven: Toolchains) -> None:
        super().__init__(pool)
        self._proven = proven

    def take(self, view: View, owner: object) -> Box:
        if view.pinned not in self._proven:
            raise Declined(f"The toolchain {', '.join(view.pinned)} is not proven here.")
        return super().take(view, owner)


def describe_gap(pinned: conda.Packages, gap: str) -> str:
    return f"No jobs that use {', '.join(pinned)}: {gap}" if pinned else f"No jobs: {gap}"


class WorkerToolchains:
    """A worker's own toolchains: it fetches and proves them, and compares them with the server's demands."""

    def __init__(
        self, local: LocalExecutor, fetch: Callable[[conda.Packages, conda.Packages], None], without: Sequence[str]
    ) -> None:
        self._local = local
        self._fetch = fetch
        self._without = without
        self._own: dict[conda.Packages, tuple[Inventory, dict[str, str]]] = {}
        # For each toolchain of the server that we work for, why we cannot take its jobs.
        self.gaps: dict[conda.Packages, str] = {}
        self.servers_places: dict[str, str] = {}
        self._mismatch = ""

    def sandboxes(self) -> Sandboxes:
        return ProvenSandboxes(self._local.pool, frozenset(pinned for pinned, gap in self.gaps.items() if not gap))

    async def prove(self, pinned: conda.Packages) -> tuple[Inventory, dict[str, str]]:
        """Returns what a toolchain offers here, and which of its languages are broken."""
        if pinned not in self._own or self._own[pinned][1]:
            self._own[pinned] = await take_inventory(pinned, self._local), await broken_languages(pinned, self._local)
        return self._own[pinned]

    async def compare(self, text: str) -> str:
        """Notes and returns why we cannot meet a demand of the server, or an empty string if we can."""
        if (version := (found := json.loads(text))["version"]) != our_version():
            self._mismatch = f"The server runs gitdome {version}, and this is {our_version()}."
            return self._mismatch
        demand = decode(Demand, found)
        self.servers_places, pinned = demand.places, demand.pinned
        if (gap := await self._gap(pinned, demand.inventory)) != self.gaps.get(pinned):
            proved = f"Proved {', '.join(pinned) or 'the toolchain of this machine'}."
            log.info("%s", describe_gap(pinned, gap) if gap else proved)
        self.gaps[pinned] = gap
        return gap

    async def _gap(self, pinned: conda.Packages, servers: Inventory) -> str:
        try:
            await asyncio.to_thread(self._fetch, pinned, servers.packages)
            ours, broken = await self.prove(pinned)
        except (BadInput, JudgeError, OSError) as error:
            return " ".join(str(error).split())
        if name := next((name for name in broken if name in servers.essentials), None):
            return f"It cannot run {name}: {' '.join(broken[name].split())}"
        if not (gap := shortfall(ours, servers, self._without)):
            return ""
        if pinned:
            return f"It {gap}. On the worker, delete {conda.prefix(pinned)} and start it again."
        return f"It {gap}. Install what the server has, or name what no entry needs with --without."

    def check_still_fit(self) -> None:
        """Raises if this worker has to be started again."""
        if self._mismatch:
            raise BadInput(f"{self._mismatch} Install the same on both.")
        if any(toolchain.__wrapped__(pinned) != toolchain(pinned) for pinned in self._own):
            raise JudgeError("This machine's programs have changed since they were proved. Start the worker again.")
