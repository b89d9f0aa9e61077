"""Readies this machine: fetches the programs that we bring, and proves the sandbox."""

import asyncio
import ctypes
import logging
import re
import shlex
import shutil
import signal
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from pipeline import conda
from pipeline.contest.challenges import LoadedChallenge
from pipeline.grading.cache import BuildCache
from pipeline.grading.local import LocalExecutor
from pipeline.kinds.series import cores
from pipeline.model.errors import BadInput, JudgeError
from pipeline.repos.git import git
from pipeline.sandbox import bubblewrap, images, toolchains
from pipeline.sandbox.cgroups import find_cgroup
from pipeline.sandbox.pool import Pool

# This is the first git with core.fsync, on which a durable push rests.
_OLDEST_GIT = (2, 36)
# From malloc.h of glibc.
_M_ARENA_MAX = -8
_DOCKER_FIX = """\
In Docker 28 or later, on cgroup v2, run `dome` as root and as the container's only process, with:
  --cap-add SYS_ADMIN --security-opt seccomp=unconfined --security-opt apparmor=unconfined \
--security-opt systempaths=unconfined --security-opt writable-cgroups=true --cgroupns private"""
CGROUP_FIX = f"""\
Run it from a systemd login session (after `su`, set XDG_RUNTIME_DIR=/run/user/$(id -u)), \
in a unit with Delegate=yes, or as root.
{_DOCKER_FIX}"""
_NAMESPACE_FIX = """\
This host does not let you make user namespaces. Allow them once, as root.
On Ubuntu 23.10 and later:
  printf '%s\\n' {profile} | sudo tee /etc/apparmor.d/gitdome
  sudo apparmor_parser --replace /etc/apparmor.d/gitdome
Elsewhere (Debian 10 and older also need kernel.unprivileged_userns_clone=1):
  echo user.max_user_namespaces=15000 | sudo tee /etc/sysctl.d/gitdome.conf && sudo sysctl --system"""


def tell(*texts: str) -> None:
    """Logs lines for whoever is at the terminal. Unlike the rest of the log, they are printed without a time."""
    for text in texts:
        logging.getLogger("pipeline.notices").warning("%s", text)


def check_programs() -> str:
    if missing := [name for name in ("git", "setpriv") if not shutil.which(name)]:
        raise BadInput(f"{missing[0]} is missing. Install the packages git and util-linux.")
    version = git(Path(), "version").strip()
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < _OLDEST_GIT:
        raise BadInput(
            f"{version} cannot flush a push to disk. Install git {_OLDEST_GIT[0]}.{_OLDEST_GIT[1]} or later."
        )
    return version


def share_one_heap() -> None:
    """Has all threads allocate from one heap. Else each keeps what it needed for the largest page that it rendered."""
    ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def cancel_on_signals() -> None:
    """Makes Ctrl-C, or a request to stop, cancel the current task, once."""
    loop, main = asyncio.get_running_loop(), asyncio.current_task()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if main and signal.getsignal(number) is not signal.SIG_IGN:
            loop.add_signal_handler(number, lambda: main.cancelling() or main.cancel())


def await_children_without_threads() -> None:
    """Has the loop wait for its processes as Python 3.12 does. Before that, each costs the start of a thread."""
    if sys.version_info < (3, 12):
        watcher = asyncio.PidfdChildWatcher()
        watcher.attach_loop(asyncio.get_running_loop())
        asyncio.set_child_watcher(watcher)


def fetch(packages: conda.Packages, exactly: conda.Packages = ()) -> None:
    if not conda.is_fetched(packages):
        tell(f"Fetching {', '.join(packages)} from conda-forge, once, into {conda.cache_folder()}")
        conda.fetch(packages, exactly)


def fetch_toolchain(pinned: conda.Packages, exactly: conda.Packages = ()) -> None:
    """Fetches the packages that are pinned. An image cannot be fetched by its digest, so it must be here already."""
    if image := toolchains.image_in(pinned):
        check_image(image)
    elif pinned:
        conda.check_cache()
        fetch(pinned, exactly)


def check_image(digest: str) -> None:
    """Raises BadInput unless the image is whole on this machine, and can run a challenge's commands."""
    try:
        images.require_intact(digest)
        has_shell = images.which(digest, "/bin/sh") and images.which(digest, "env")
    except JudgeError as error:
        raise BadInput(str(error)) from None
    if not has_shell:
        raise BadInput(f"The image {digest} lacks /bin/sh or `env`, which start each command. Use one that has both.")


def fetch_toolchains(challenges: Iterable[LoadedChallenge]) -> None:
    for pinned in dict.fromkeys(challenge.settings.pinned for challenge in challenges):
        fetch_toolchain(pinned)


def namespace_fix(program: Path) -> str:
    """Returns the commands that let this bubblewrap make user namespaces."""
    # AppArmor knows a program by its path with no link in it, and reads that path as a pattern.
    pattern = re.sub(r'[][*?{}^"\\]', r"\\\g<0>", str(program.resolve()))
    profile = f'abi <abi/4.0>, profile gitdome "{pattern}" flags=(unconfined) {{ userns, }}'
    return _NAMESPACE_FIX.format(profile=shlex.quote(profile))


@contextmanager
def sandboxes(secrets: Iterable[Path]) -> Iterator[Pool]:
    fetch(bubblewrap.PACKAGES)
    with closing(Pool(find_cgroup(), secrets)) as pool:
        try:
            pool.prove()
        except JudgeError as error:
            is_blocked = any(word in str(error) for word in ("namespace", "not permitted", "Permission denied"))
            if is_blocked:
                raise BadInput(str(error), namespace_fix(bubblewrap.program()), _DOCKER_FIX) from None
            raise
        yield pool


@contextmanager
def executor(pool: Pool, jobs: int | None, builds: Path | None, spares: int = 0) -> Iterator[LocalExecutor]:
    """Yields an executor for this machine. With no folder for `builds`, they are thrown away at the end."""
    with ExitStack() as stack:
        folder = builds or Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="dome-")))
        slots = min(jobs or cores(), cores())
        yield stack.enter_context(closing(LocalExecutor(pool, BuildCache(folder), slots, spares)))
