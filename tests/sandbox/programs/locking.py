"""Uses locks and shared futexes on its own files, in the folder that is given, and prints all that it finds."""
# ruff: noqa: T201

import ctypes
import errno
import fcntl
import multiprocessing
import os
import random
import signal
import sqlite3
import struct
import sys
import time

FORK = multiprocessing.get_context("fork")
libc = ctypes.CDLL(None)
os.chdir(sys.argv[1])


def opened(name="file", mode=os.O_RDWR):
    return os.open(name, mode | os.O_CREAT)


def lock(fd, command, kind=fcntl.F_WRLCK, start=0, length=0, whence=os.SEEK_SET):
    """Returns the kind and the bytes of the lock that the call leaves in its argument, or the name of its error."""
    try:
        answer = fcntl.fcntl(fd, command, struct.pack("hhqqi4x", kind, whence, start, length, 0))
    except OSError as error:
        return errno.errorcode[error.errno]
    return struct.unpack("hhqqi4x", answer)[:4]


def in_processes(count, work):
    sys.stdout.flush()
    children = [FORK.Process(target=work) for _ in range(count)]
    for child in children:
        child.start()
    for child in children:
        child.join()
        assert child.exitcode == 0


def count_under(take):
    """Each process releases its lock only by closing the file."""

    def work():
        for _ in range(10):
            take(fd := opened("count"))
            size = os.fstat(fd).st_size
            time.sleep(0.0005)
            os.ftruncate(fd, size + 1)
            os.close(fd)

    in_processes(3, work)
    print("counted to", os.stat("count").st_size)


count_under(lambda fd: fcntl.flock(fd, fcntl.LOCK_EX))
count_under(lambda fd: lock(fd, fcntl.F_SETLKW))
count_under(lambda fd: lock(fd, fcntl.F_OFD_SETLKW))
count_under(lambda fd: lock(fd, fcntl.F_SETLKW if os.getpid() % 2 else fcntl.F_OFD_SETLKW))

# Ranges split, merge and change their kind.
mine, other, dice = opened(), opened(), random.Random(1)
os.write(mine, bytes(6))
for _ in range(40):
    asked = dice.randrange(3), dice.randrange(-2, 9), dice.randrange(-2, 5), dice.randrange(3)
    print(lock(mine, fcntl.F_SETLK, *asked), *(lock(other, fcntl.F_OFD_GETLK, start=n, length=1) for n in (1, 5, 9)))
os.close(mine)
print("opened anew", opened() == mine, lock(other, fcntl.F_OFD_GETLK))
print(lock(opened(mode=os.O_RDONLY), fcntl.F_SETLK), lock(999, fcntl.F_SETLK), lock(mine, fcntl.F_SETLK, kind=9))
print("no address", libc.fcntl(mine, fcntl.F_SETLK, None))

# A child has its parent's flock, and not its POSIX lock. A signal ends a wait, which then takes no lock.
lock(mine, fcntl.F_SETLK)
fcntl.flock(mine, fcntl.LOCK_EX)
in_processes(1, lambda: print(lock(mine, fcntl.F_SETLK), libc.flock(mine, fcntl.LOCK_EX | fcntl.LOCK_NB)))
signal.signal(signal.SIGALRM, lambda *_: None)
signal.setitimer(signal.ITIMER_REAL, 0.02, 0.02)
print("interrupted", libc.flock(other, fcntl.LOCK_EX))
signal.setitimer(signal.ITIMER_REAL, 0)
fcntl.flock(mine, fcntl.LOCK_UN)
print("free", libc.flock(opened(), fcntl.LOCK_EX | fcntl.LOCK_NB))


def insert():
    libc.prctl(4, 0, 0, 0, 0)  # It makes itself undumpable.
    database = sqlite3.connect("database", timeout=20, isolation_level=None)
    database.execute("pragma synchronous = off")
    database.execute("create table if not exists rows (n)")
    for _ in range(10):
        database.execute("insert into rows select count(*) from rows")


in_processes(3, insert)
print("rows", *sqlite3.connect("database").execute("select count(distinct n) from rows"))

# Semaphores between processes, and joining a thread, wait on shared futexes.
total, never = FORK.Value("i"), FORK.Semaphore(0)


def add():
    for _ in range(20):
        with total.get_lock():
            before = total.value
            time.sleep(0.0002)
            total.value = before + 1


in_processes(3, add)
print("added", total.value, never.acquire(timeout=0.01))
libc.pthread_create(ctypes.byref(thread := ctypes.c_ulong()), None, libc.usleep, ctypes.c_void_p(10_000))
print("joined", libc.pthread_join(thread, None))
print("done")
