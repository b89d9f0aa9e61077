"""Turns forks of a nursery into sandboxes. It is a part of the runner, and so imports few modules.

A nursery is a runner that bubblewrap has started, and that never gets an order, so no fork of it knows of any entry.
Each fork gets new namespaces of every kind, its own cgroups and the seccomp filter, and shares only the read-only view.

A request is one byte with descriptors: the sandbox's socket and its stderr, and then, if it has a cgroup, the counter
of its CPU time and each file that joins it. The answer is one byte: zero, with a descriptor of the new process, or
else the number of the error.
"""

from __future__ import annotations

import _socket
import ctypes
import gc
import marshal
import os

from pipeline.sandbox import answering
from pipeline.sandbox.kernel import CAPABILITIES_VERSION, descriptors_in, libc, pidfd_open, slurp

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

FILTER = "/pipeline/sandbox/filters"
_NEW_MOUNTS, _NEW_CGROUP, _NEW_UTS, _NEW_IPC = 0x20000, 0x2000000, 0x4000000, 0x8000000
_NEW_USER, _NEW_PIDS, _NEW_NETWORK = 0x10000000, 0x20000000, 0x40000000
_SET_FILTER, _WITH_LISTENER = 1, 8
_DROP_FROM_BOUNDING_SET, _CAP_SYS_PTRACE = 24, 19
_PTRACE_SCOPE = "/proc/sys/kernel/yama/ptrace_scope"
_SET_INTERFACE_FLAGS, _UP = 0x8914, 1
_SIGNALS_OF_THREADS = 32, 33


class _Program(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


class _Interface(ctypes.Structure):
    _fields_ = (("name", ctypes.c_char * 16), ("flags", ctypes.c_short), ("rest", ctypes.c_char * 22))


def clone_on_request(host: _socket.socket, reap: Callable[[int], object]) -> int:
    """Forks for each request, until the host has gone. Returns only in a new sandbox: its CPU counter, or -1."""
    isolate, own_pids = _isolation(), os.open("/proc/self/ns/pid", os.O_RDONLY)
    # A collection in a fork would otherwise write to every page that it shares with us, and so copy it.
    gc.freeze()
    while True:
        request, attached, _, _ = host.recvmsg(1, _socket.CMSG_SPACE(64), _socket.MSG_CMSG_CLOEXEC)
        if not request:
            raise SystemExit  # We are process 1, so that ends every sandbox too.
        given = descriptors_in(attached)
        try:
            if not (child := _fork_as_process_1(own_pids)):
                break
            given.append(process := pidfd_open(child))
            host.sendmsg([b"\0"], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, bytes(ctypes.c_int(process)))])
        except OSError as error:
            # The host may be short of processes or memory for a moment. The sandboxes that run must outlast that.
            host.sendall(bytes([error.errno or 1]))
        for fd in given:
            os.close(fd)
        reap(os.WNOHANG)
    os.close(own_pids)
    return _become_sandbox(isolate, *given)


def _fork_as_process_1(own_pids: int) -> int:
    """Forks into a new process namespace. Even if that fails, our next child would be in `own_pids` again."""
    if libc.unshare(_NEW_PIDS):
        raise OSError(ctypes.get_errno(), "It cannot make a process namespace.")
    child = None
    try:
        child = os.fork()
    finally:
        if child != 0:
            _require(libc.setns(own_pids, _NEW_PIDS), "return to its process namespace")
    return child


def _become_sandbox(isolate: Callable[[], None], socket: int, errors: int, cpu_fd: int = -1, *join_fds: int) -> int:
    """Makes this fork a sandbox, with the descriptors of its request. Returns its CPU counter, or -1."""
    # This also closes our copy of the line on which the nursery gets its requests.
    for source, target in ((socket, 0), (socket, 1), (errors, 2)):
        os.dup2(source, target)
    try:
        for fd in join_fds:
            os.write(fd, b"0")
    except OSError as error:
        # An older kernel goes by our own user and cgroup namespace, and not by those of whoever opened the file.
        needed = "Linux 5.15.14, or a kernel with the fix for CVE-2021-4197"
        raise SystemExit(f"It cannot join its cgroup (error {error.errno}). That needs {needed}.") from None
    for fd in (socket, errors, *join_fds):
        os.close(fd)
    isolate()
    return cpu_fd


def _isolation() -> Callable[[], None]:
    """Returns the function that cuts a fork off from the nursery and its other forks. All it needs is made once."""
    load_filter = _filtering()
    with open("/proc/sys/kernel/cap_last_cap", "rb") as file:
        every_capability = range(int(file.read()) + 1)
    ourselves, capabilities = (ctypes.c_uint32 * 2)(CAPABILITIES_VERSION, 0), (ctypes.c_uint32 * 6)()
    _require(libc.capget(ourselves, capabilities), "read its capabilities")
    capabilities[2] = capabilities[5] = 0  # None is inheritable.
    # With this one, `answering.py` reaches even a run that has made itself undumpable.
    capabilities[0] |= 1 << _CAP_SYS_PTRACE
    capabilities[1] |= 1 << _CAP_SYS_PTRACE
    identity = {"/proc/self/uid_map": os.getuid(), "/proc/self/gid_map": os.getgid()}
    loopback = _Interface(b"lo", _UP)
    unshare, mount, ioctl, prctl, capset = libc.unshare, libc.mount, libc.ioctl, libc.prctl, libc.capset

    def isolate() -> None:
        # A signal to a process group would pass through any namespace.
        os.setsid()
        # Only the nursery's user namespace may mount this /proc. The next one cannot take off any mount that it finds.
        nosuid_nodev_noexec, bind = 2 | 4 | 8, 4096
        _require(unshare(_NEW_MOUNTS), "make a mount namespace")
        _require(mount(b"proc", b"/proc", b"proc", nosuid_nodev_noexec, None), "mount /proc")
        # It lists the OFD locks of the whole machine, each with two numbers of its holder's choice.
        _require(mount(b"/dev/null", b"/proc/locks", None, bind, None), "cover /proc/locks")
        _require(unshare(_NEW_USER | _NEW_MOUNTS | _NEW_NETWORK | _NEW_IPC | _NEW_UTS | _NEW_CGROUP), "make namespaces")
        for path, number in identity.items():
            os.write(fd := os.open(path, os.O_WRONLY), b"%d %d 1" % (number, number))
            os.close(fd)
        network = _socket.socket()
        _require(ioctl(network.fileno(), _SET_INTERFACE_FLAGS, ctypes.byref(loopback)), "start its loopback")
        network.close()
        # A new user namespace gives every capability. We keep those that bubblewrap gave the nursery.
        for number in every_capability:
            _require(prctl(_DROP_FROM_BOUNDING_SET, number, 0, 0, 0), "bound its capabilities")
        _require(capset(ourselves, capabilities), "give up capabilities")
        load_filter()

    return isolate


def _filtering() -> Callable[[], None]:
    """Returns the function that loads the seccomp filter.

    The runner cannot answer calls where the host forbids all tracing, or already listens to our calls, as WSL may.
    They then go to the kernel, and `dome doctor` says so.
    """
    with open(FILTER, "rb") as file:
        *filters, seccomp, sigaction, names = marshal.load(file)
    whole, refusing = (ctypes.byref(_Program(len(rules) // 8, rules)) for rules in filters)
    may_trace = not os.path.exists(_PTRACE_SCOPE) or int(slurp(_PTRACE_SCOPE)) < 3
    syscall, default_action, size_of_mask = libc.syscall, bytes(32), ctypes.c_size_t(8)

    def load_filter() -> None:
        if not (may_trace and answering.start(names, lambda: syscall(seccomp, _SET_FILTER, _WITH_LISTENER, whole))):
            _require(syscall(seccomp, _SET_FILTER, 0, refusing), "load its seccomp filter")
        # Once there is a thread, glibc handles these, and lets nobody change that through it. From inside, process 1
        # gets the signals that it handles, and a flood of them would keep it from ever looking at its meter.
        for number in _SIGNALS_OF_THREADS:
            _require(syscall(sigaction, number, default_action, None, size_of_mask), "shut out signals")

    return load_filter


def _require(result: int, what: str) -> None:
    if result:
        raise SystemExit(f"It cannot {what}: {os.strerror(ctypes.get_errno())}.")
