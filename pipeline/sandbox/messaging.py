"""Receives orders from `box.py`, and sends reports back. It is a part of the runner.

A message, in either direction, is a length, a marshalled dict, and then the bytes of each file that
the dict lists under "files" as (path, size, executable). A path that ends in "/" is a folder. An order may
come with descriptors, for the numbers that it lists under "pipes". A length of 0 stops the run that is under way, and a
length of 1 asks for a sign of life. An order with "inputs" is a sprint, and gets one reply for all its runs.
"""

from __future__ import annotations

import _socket
import marshal
import os
import sys

from pipeline.sandbox.kernel import descriptors_in, libc

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Order = dict[str, Any]
    Report = dict[str, Any]
    Pipes = dict[int | str, int]
    Listing = list[tuple[str, int, bool]]

_STOP, _SIGN_OF_LIFE = 0, 1

host = _socket.socket(fileno=0)


def receive(size: int) -> bytes:
    """Returns `size` bytes from the host. If the host is gone, it exits, which ends every process in here."""
    return host.recv(size, _socket.MSG_WAITALL) or sys.exit()


def next_order() -> tuple[Order, Pipes]:
    """Waits for an order, and returns it with its descriptors. The bytes of its files are still to be received."""
    while True:
        prefix, attached, _, _ = host.recvmsg(4, _socket.CMSG_SPACE(256), _socket.MSG_CMSG_CLOEXEC)
        length = int.from_bytes(prefix or sys.exit())
        if length == _SIGN_OF_LIFE:
            host.sendall(b"!")
        elif length != _STOP:  # A stop comes here if its run had ended by itself.
            order = marshal.loads(receive(length))
            received = map(_out_of_the_way, descriptors_in(attached))
            return order, dict(zip(order["pipes"], received, strict=True))


def reply(report: Report) -> None:
    header = marshal.dumps(report)
    host.sendall(len(header).to_bytes(4) + header)
    for path, size, _ in report["files"]:
        if size:
            fd = os.open(path, os.O_RDONLY | os.O_NOFOLLOW)
            while size:
                size -= os.sendfile(1, fd, None, size)
            os.close(fd)


def close_all(pipes: Pipes) -> None:
    while pipes:
        os.close(pipes.popitem()[1])


def _out_of_the_way(fd: int) -> int:
    """Moves a descriptor above every number that a run's descriptors get, so that placing one never closes another."""
    duplicate_cloexec = 1030
    moved: int = libc.fcntl(fd, duplicate_cloexec, 100)
    os.close(fd)
    return moved
