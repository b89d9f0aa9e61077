"""Writes the few parts of git's protocol that the server speaks itself. gitprotocol-pack(5) describes them."""

from collections.abc import Iterable, Mapping

from dulwich.protocol import pkt_line

from pipeline import wording

FLUSH = b"0000"
# The side bands of an answer: git's own report, and the text that the client prints after "remote: ".
REPORT_BAND, TEXT_BAND = b"\1", b"\2"
SIDE_BAND = "side-band-64k"
PUSH_OPTIONS = "push-options"
# A packet that says nothing, and keeps clients and proxies from giving up on an idle connection.
KEEPALIVE = pkt_line(REPORT_BAND)
NO_COMMIT = "0" * 40
# Those of `git receive-pack`, less the second form of the report, which only a hook that we do not have needs.
_CAPABILITIES = (
    f"report-status delete-refs {SIDE_BAND} quiet atomic ofs-delta {PUSH_OPTIONS} object-format=sha1 agent=gitdome"
)
_MOST_IN_A_PACKET = 65_000


def banner(service: str) -> bytes:
    """Returns what comes before an advertisement over HTTP."""
    return pkt_line(f"# service={service}\n".encode()) + FLUSH


def advertisement(refs: Mapping[bytes, bytes]) -> bytes:
    """Returns what a client reads before it pushes: each ref with its commit, and what the server can do."""
    lines = [b"%b %b" % (refs[name], name) for name in sorted(refs)] or [f"{NO_COMMIT} capabilities^{{}}".encode()]
    lines[0] += f"\0{_CAPABILITIES}".encode()
    return b"".join(pkt_line(line + b"\n") for line in lines) + FLUSH


def text(lines: Iterable[str]) -> bytes:
    return on_band(TEXT_BAND, "".join(f"{wording.printable(line)}\n" for line in lines).encode())


def rejection(refs: Iterable[str], reason: str) -> bytes:
    """Returns the report that none of these refs has moved."""
    lines = ["unpack ok", *(f"ng {ref} {reason}" for ref in refs)]
    return b"".join(pkt_line(f"{line}\n".encode(errors="surrogateescape")) for line in lines) + FLUSH


def on_band(band: bytes, data: bytes) -> bytes:
    starts = range(0, len(data), _MOST_IN_A_PACKET)
    return b"".join(pkt_line(band + data[start : start + _MOST_IN_A_PACKET]) for start in starts)
