"""The server's machines: its own, and the workers that Dask's scheduler knows."""

import asyncio
from collections.abc import Callable, Sequence
from functools import partial

from distributed import Client

from pipeline import conda
from pipeline.background import BackgroundTasks
from pipeline.grading.local import LocalExecutor
from pipeline.grading.machines import Machine, Toolchains
from pipeline.grading.remote.orders import Orders
from pipeline.grading.remote.peer import Peer
from pipeline.grading.worker_toolchains import demand_for


class Fleet:
    """The executor of a server that has workers.

    It also stands for the server in its own list of machines. So it is asked whether it `takes` each job, and learns
    from that which toolchains the workers must prove.
    """

    def __init__(self, local: LocalExecutor, tasks: BackgroundTasks, prefers_workers: bool) -> None:
        self.name, self.slots, self.note = local.name, local.slots, ""
        self.execute, self.prepare_soon, self.rest = local.execute, local.prepare_soon, local.rest
        self._local = local
        self._tasks = tasks
        self._prefers_workers = prefers_workers
        self._peers: dict[str, Peer] = {}
        self._demands: dict[conda.Packages, asyncio.Task[str]] = {}
        self._changed: Callable[[], None] = lambda: None
        self.takes(frozenset([()]))

    def machines(self) -> Sequence[Machine]:
        return [self, *self._peers.values()]

    def watch(self, changed: Callable[[], None]) -> None:
        self._changed = changed

    def takes(self, toolchains: Toolchains) -> bool:
        for pinned in toolchains - self._demands.keys():
            self._demands[pinned] = self._tasks.start(demand_for(pinned, self._local))
        return not (self._prefers_workers and any(p.slots and p.takes(toolchains) for p in self._peers.values()))

    async def follow(self, client: Client) -> None:
        """Uses the workers of a scheduler, until that fails or hangs."""
        orders, stream = Orders(client, self._local.builds.entries), client.scheduler_comm
        try:
            # A client that has connected again would no longer hear the workers.
            while client.scheduler_comm is stream:
                async with asyncio.timeout(15):
                    present = await client.nthreads()
                for address in [each for each, peer in self._peers.items() if peer.is_gone or each not in present]:
                    self._peers.pop(address).leave()
                for address in present.keys() - self._peers.keys():
                    self._peers[address] = Peer(partial(orders.give, address), lambda: self._changed())
                for peer in self._peers.values():
                    peer.prove(self._demands)
                await asyncio.sleep(0.25)
        finally:
            while self._peers:
                self._peers.popitem()[1].leave()
