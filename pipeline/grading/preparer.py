"""Prepares toolchains beside the jobs of a server or a worker, so that no job waits for that."""

import logging
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from pipeline.kinds.preparations import Preparation
from pipeline.model.errors import JudgeError
from pipeline.sandbox.pool import Pool, Sandboxes

log = logging.getLogger(__name__)


class Preparer:
    """Makes one preparation at a time, in a thread of its own. In a job's slot, each push would stop it again."""

    def __init__(self, pool: Pool) -> None:
        self._sandboxes = Sandboxes(pool)
        self._thread = ThreadPoolExecutor(1, "preparer")
        self._waiting: set[Preparation] = set()

    def prepare_soon(self, preparation: Preparation) -> None:
        if preparation not in self._waiting and preparation.is_due:
            self._waiting.add(preparation)
            with suppress(RuntimeError):  # We are closing.
                self._thread.submit(self._prepare, preparation)

    def _prepare(self, preparation: Preparation) -> None:
        # If its sandbox fails, the next build that wants it asks again.
        try:
            preparation.make_unless_begun(self._sandboxes)
        except JudgeError as error:
            log.debug("Preparing %s was cut short: %s", preparation.language, error)
        finally:
            self._waiting.discard(preparation)

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)
        self._sandboxes.interrupt()
        self._thread.shutdown()
