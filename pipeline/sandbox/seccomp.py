"""The system calls that a sandbox refuses or hands to its runner, compiled by libseccomp."""

import ctypes
import errno
import fcntl
import marshal
import os
import socket
from collections.abc import Iterable, Iterator
from pathlib import Path

from pipeline.model.errors import JudgeError
from pipeline.sandbox import futexes, locks
from pipeline.sandbox.kernel import memfd_create

_ABSENT = [
    # Memory and messages that would outlive a run, or escape its meter.
    *("memfd_create", "memfd_secret", "shmget", "msgget", "semget", "mq_open"),
    *("add_key", "request_key", "keyctl"),
    # Reaching into another process.
    *("ptrace", "process_vm_readv", "process_vm_writev", "pidfd_getfd", "setns", "unshare"),
    # Sandboxes share the toolchain's files, and these tell who else opens one.
    *("inotify_init", "inotify_init1", "fanotify_init", "cachestat"),
    # The flags of these cannot be filtered, and `futexes.py` must see every wait on a shared futex.
    *("futex_wait", "futex_waitv", "futex_requeue"),
    # Kernel surface that no entry needs. The flags of clone3 cannot be filtered; libc falls back to clone.
    *("bpf", "perf_event_open", "userfaultfd", "io_uring_setup", "syslog", "clone3"),
]
_FAMILIES = (socket.AF_UNIX, socket.AF_INET, socket.AF_INET6, socket.AF_NETLINK)
_CLONE_NEWUSER = 0x10000000
_F_GET_SEALS, _FUTEX_WAIT_REQUEUE_PI, _MADV_PAGEOUT = 1034, 11, 21
_ALLOW, _HAND_OVER, _FAIL_WITH = 0x7FFF0000, 0x7FC00000, 0x00050000
_NOT_EQUAL, _EQUAL, _GREATER, _MASKED_EQUAL = 1, 4, 6, 7


class _Test(ctypes.Structure):
    _fields_ = (("arg", ctypes.c_uint), ("op", ctypes.c_int), ("a", ctypes.c_uint64), ("b", ctypes.c_uint64))


def _is(argument: int, value: int, mask: int = 0xFFFFFFFF) -> _Test:
    """Returns a test of some bits of an argument. Of an `int`, the kernel reads only the lower half of the register."""
    return _Test(argument, _MASKED_EQUAL, mask, value)


def _refused() -> Iterator[tuple[str, int, _Test | None]]:
    """Yields each call that is not carried out, with the error that it gives, and the test of its arguments if any."""
    for name in _ABSENT:
        yield name, errno.ENOSYS, None
    # A run that gave up its turn on a busy host would look starved, and never reach a verdict.
    # These do nothing, and report success: some runtimes print a warning into their output otherwise.
    for name in ("setpriority", "sched_setscheduler", "sched_setattr"):
        yield name, 0, None
    yield "clone", errno.EPERM, _Test(0, _MASKED_EQUAL, _CLONE_NEWUSER, _CLONE_NEWUSER)
    yield "prlimit64", errno.EPERM, _Test(0, _NOT_EQUAL, 0)
    # Sandboxes share files: the first command tells who reads one, and the second makes them wait.
    for command in (fcntl.F_NOTIFY, fcntl.F_SETLEASE):
        yield "fcntl", errno.EINVAL, _Test(1, _EQUAL, command)
    # Later commands leave a hint on a file for all to read, or are leases by another name. This test also refuses any
    # command with bits in its upper half, so the others need not mask those.
    yield "fcntl", errno.EINVAL, _Test(1, _GREATER, _F_GET_SEALS)
    yield "futex", errno.ENOSYS, _is(1, _FUTEX_WAIT_REQUEUE_PI, futexes.OPERATION_BITS)
    # This advice would drop a shared file's pages from the cache, which others can tell and must wait for.
    yield "fadvise64", 0, _is(3, os.POSIX_FADV_DONTNEED)
    yield "madvise", 0, _is(2, _MADV_PAGEOUT)
    yield "process_madvise", errno.ENOSYS, None
    # Some families, such as vsock, pass through a network namespace.
    yield "socket", errno.EAFNOSUPPORT, _Test(0, _GREATER, max(_FAMILIES))
    for family in set(range(max(_FAMILIES))) - set(_FAMILIES):
        yield "socket", errno.EAFNOSUPPORT, _Test(0, _EQUAL, family)


def _handed_over() -> Iterator[tuple[str, _Test | None]]:
    """Yields each call that `answering.py` answers, with the test of its arguments if any."""
    yield "flock", None
    for command in locks.COMMANDS:
        yield "fcntl", _Test(1, _EQUAL, command)
    for operation in futexes.OPERATIONS:
        yield "futex", _is(1, operation, futexes.OPERATION_BITS)
    yield "exit", None


def compile_filters(library: Path) -> bytes:
    """Returns, marshalled, what `cloning.py` needs to load a filter on this machine's architecture.

    That is the whole filter, one that hands nothing over, the numbers of seccomp(2) and rt_sigaction(2), and the names
    of the calls that are handed over. A call through any other architecture kills the caller.
    """
    lib = ctypes.CDLL(str(library))
    refused = [(name, _FAIL_WITH | error, test) for name, error, test in _refused()]
    handed_over = [(name, _HAND_OVER, test) for name, test in _handed_over()]
    names = {lib.seccomp_syscall_resolve_name(name.encode()): name for name, _, _ in handed_over}
    numbers = map(lib.seccomp_syscall_resolve_name, (b"seccomp", b"rt_sigaction"))
    return marshal.dumps((_compile(lib, refused + handed_over), _compile(lib, refused), *numbers, names))


def _compile(lib: ctypes.CDLL, rules: Iterable[tuple[str, int, _Test | None]]) -> bytes:
    lib.seccomp_init.restype = ctypes.c_void_p
    context = ctypes.c_void_p(lib.seccomp_init(_ALLOW))
    for name, action, test in rules:
        call = lib.seccomp_syscall_resolve_name(name.encode())
        tests = (1, ctypes.byref(test)) if test else (0, None)
        if lib.seccomp_rule_add_array(context, action, call, *tests):
            raise JudgeError(f"libseccomp refused the rule for {name}.")
    with open(memfd_create("seccomp"), "rb") as program:
        if lib.seccomp_export_bpf(context, program.fileno()):
            raise JudgeError("libseccomp could not compile the sandbox's filter.")
        lib.seccomp_release(context)
        program.seek(0)
        return program.read()
