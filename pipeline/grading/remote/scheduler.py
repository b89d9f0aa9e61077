"""Dask's scheduler, as a program. It reads its keys from stdin, and prints an empty line or why it cannot start."""

import asyncio
import json
import sys
from typing import Any

import distributed

from pipeline.grading.remote.cluster import NAME, Message, configure
from pipeline.grading.worker_keys import Keys

_NEEDED = {"register-client", "register-worker", "heartbeat_worker", "identity", "ncores"}
_PATIENCE_SECONDS = 60


class Scheduler(distributed.Scheduler):
    """Dask's scheduler with only one port. It passes a worker's requests for files on to the server."""

    def __init__(self, keys: Keys) -> None:
        super().__init__(host=f"tls://{keys.address}", security=configure(keys), extensions={}, local_directory=".")
        self.blocked_handlers = sorted(self.handlers.keys() - _NEEDED)
        self.handlers |= {"ask": self._ask, "answer": self._answer}
        self.periodic_callbacks["worker-ttl"].callback_time = 1000
        self._answers: dict[str, asyncio.Future[bytes]] = {}

    def start_http_server(self, *_: Any, **__: Any) -> None:
        """Does nothing. Dask would serve HTTP even with no dashboard."""

    async def listen(self, *arguments: Any, **options: Any) -> None:
        # On 0.0.0.0, Dask would look for a route to the internet, only to name itself.
        await super().listen(*arguments, default_host="localhost", **options)  # type: ignore[no-untyped-call]

    def coerce_address(self, addr: Any, resolve: bool = True) -> str:
        """Looks nothing up, since a worker's address is only its id."""
        return str(addr)

    async def handle_stream(self, comm: Any, extra: Any = None) -> None:
        # Dask would hold each message back for some milliseconds, to send it with others.
        for stream in (*self.stream_comms.values(), *self.client_comms.values()):
            stream.interval = 0
        await super().handle_stream(comm, extra)

    async def _ask(self, question: Message) -> bytes:
        answer = self._answers[question["order"]] = asyncio.Future()
        self.log_event(NAME, question)
        try:
            return await asyncio.wait_for(answer, _PATIENCE_SECONDS)
        finally:
            del self._answers[question["order"]]

    def _answer(self, order: str, data: bytes) -> None:
        self._answers[order].set_result(data)


async def main() -> None:
    try:
        scheduler = await Scheduler(Keys(**json.load(sys.stdin)))
    except RuntimeError as error:
        sys.stdout.write(f"{getattr(error.__cause__, 'strerror', error.__cause__)}\n")
    else:
        print(flush=True)  # noqa: T201
        await scheduler.finished()


if __name__ == "__main__":
    asyncio.run(main())
