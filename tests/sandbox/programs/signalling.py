"""One of two programs, with a pipe each way. `hold` leaves a signal of each kind, and `look` names what it sees."""
# ruff: noqa: T201

import ctypes
import fcntl
import mmap
import os
import platform
import struct
import sys
import threading
import time

libc = ctypes.CDLL(None)
libc.mmap.restype = ctypes.c_void_p
FUTEX, FCNTL = {"x86_64": (202, 72), "aarch64": (98, 25)}[platform.machine()]
WAIT, WAKE, SET_HINT = 0, 1, 1036
shared = {
    "a program": os.open("/bin/sh", os.O_RDONLY),
    "a folder": os.open("/usr", os.O_RDONLY),
    "the root": os.open("/", os.O_RDONLY),
    "a device": os.open("/dev/zero", os.O_RDWR),
    "an eventfd": os.eventfd(0),
    "a namespace": os.open("/proc/self/ns/time", os.O_RDONLY),
}
word = ctypes.c_void_p(libc.mmap(None, 4096, mmap.PROT_READ, mmap.MAP_SHARED, shared["a program"], 0))


def lock(fd, command, kind, start):
    return struct.unpack("hhqqi4x", fcntl.fcntl(fd, command, struct.pack("hhqqi4x", kind, 0, start, 1, 0)))[0]


def hold():
    for fd in shared.values():
        fcntl.flock(fd, fcntl.LOCK_SH)
        lock(fd, fcntl.F_SETLK, fcntl.F_RDLCK, 1)
        lock(fd, fcntl.F_OFD_SETLK, fcntl.F_RDLCK, 2)
        # The kernel would ignore the upper half of this command.
        disguised = ctypes.c_long(1 << 32 | fcntl.F_SETLK)
        libc.syscall(FCNTL, fd, disguised, struct.pack("hhqqi4x", fcntl.F_RDLCK, 0, 3, 1, 0))
    own = os.open("/tmp/own", os.O_RDWR | os.O_CREAT)
    lock(own, fcntl.F_OFD_SETLK, fcntl.F_WRLCK, 123456789)
    assert libc.fcntl(own, SET_HINT, ctypes.byref(ctypes.c_uint64(2))) == -1
    value = ctypes.c_int.from_address(word.value).value
    for flag in (0, 512, 1024, 1 << 32):
        arguments = FUTEX, word, ctypes.c_long(WAIT | flag), value, None
        threading.Thread(target=libc.syscall, args=arguments, daemon=True).start()
    time.sleep(0.1)
    print(flush=True)
    sys.stdin.readline()


def look():
    sys.stdin.readline()
    seen = []
    for name, fd in shared.items():
        if libc.flock(fd, fcntl.LOCK_EX | fcntl.LOCK_NB):
            seen.append(f"flock on {name}")
        for command in (fcntl.F_GETLK, fcntl.F_OFD_GETLK):
            found = [start for start in (1, 2, 3) if lock(fd, command, fcntl.F_WRLCK, start) != fcntl.F_UNLCK]
            seen += [f"byte {start} of {name}" for start in found]
    with open("/proc/locks") as listed:
        seen += ["/proc/locks"] * ("123456789" in listed.read())
    seen += ["a futex"] * libc.syscall(FUTEX, word, WAKE, 1)
    print("saw", ", ".join(seen) or "nothing", file=sys.stderr)


{"hold": hold, "look": look}[sys.argv[1]]()
