"""What a round of a challenge shows to everyone, beyond its outcomes. Teams are named by id."""

import base64
import json
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

from pipeline.model.attachments import Attachment
from pipeline.model.matches import Ladder, Matches, Pairs, Rename


@dataclass(frozen=True)
class Ratings:
    """One point of a chart over the rounds."""

    values: Mapping[str, float]
    form: Literal["ratings"] = "ratings"

    def renamed(self, new: Rename) -> Self:
        return replace(self, values={new(team): value for team, value in self.values.items()})


@dataclass(frozen=True)
class Matrix:
    """How each team did against each other one."""

    caption: str
    teams: tuple[str, ...]
    cells: tuple[tuple[str, ...], ...]
    # For each cell: 1 if its row came out ahead, -1 if its column did, and else 0. The oldest tables do not say.
    leads: tuple[tuple[int, ...], ...] = ()
    form: Literal["matrix"] = "matrix"

    def renamed(self, new: Rename) -> Self:
        return replace(self, teams=tuple(map(new, self.teams)))


@dataclass(frozen=True)
class Replay:
    """One match of an arena, as the site plays it back. Only earlier releases stored these."""

    # In seat order.
    players: tuple[str, ...]
    ranks: tuple[int, ...]
    seed: int
    # It is packed, or else empty and in the file `recording`.
    transcript: str
    # False if the design was told the teams' ids, as it was in the oldest contests.
    is_anonymous: bool = False
    attachments: tuple[Attachment, ...] = ()
    recording: Attachment | None = None
    # For each seat: why its bot was terminated, or "".
    reasons: tuple[str, ...] = ()
    form: Literal["replay"] = "replay"

    def renamed(self, new: Rename) -> Self:
        """Returns the replay with its players renamed. A transcript that may hold the teams' ids is left out."""
        transcript = self.transcript if self.is_anonymous else pack({"steps": [], "is_whole": False})
        return replace(self, players=tuple(map(new, self.players)), transcript=transcript)


@dataclass(frozen=True)
class Viewer:
    """The static page with which a challenge shows its replays."""

    # Packed as a transcript is: each file's content in base64, by its path.
    files: str
    form: Literal["viewer"] = "viewer"

    def renamed(self, new: Rename) -> Self:
        return self


@dataclass(frozen=True)
class Fixtures:
    """Some of a round's matches, for the ledger: the seats, the seed and the ranks of each."""

    rows: tuple[tuple[tuple[str, ...], int, tuple[int, ...]], ...]
    form: Literal["fixtures"] = "fixtures"

    def renamed(self, new: Rename) -> Self:
        return replace(self, rows=tuple((tuple(map(new, seats)), seed, ranks) for seats, seed, ranks in self.rows))


# "forfeit" means that the generator failed.
End = Literal["won", "lost", "forfeit"]
# A fight: its round within the battle, its size, its score from 0 to 1, and how it ended.
Mark = tuple[int, int, float, End]


@dataclass(frozen=True)
class Battle:
    """One team's solver against another's generator."""

    solver: str
    generator: str
    # What the solver reached, such as "20" or "85%".
    result: str
    fights: tuple[Mark, ...]


@dataclass(frozen=True)
class Battles:
    battles: tuple[Battle, ...]
    # Whether the fights differ in size. If not, a chart shows their scores.
    by_size: bool
    form: Literal["battles"] = "battles"

    def renamed(self, new: Rename) -> Self:
        battles = (replace(each, solver=new(each.solver), generator=new(each.generator)) for each in self.battles)
        return replace(self, battles=tuple(battles))


Block = Ratings | Matrix | Replay | Viewer | Fixtures | Battles | Matches | Ladder | Pairs


@dataclass(frozen=True)
class Display:
    challenge: str
    round: int
    block: Block


def pack(transcript: object) -> str:
    """Returns a transcript as compressed text."""
    return pack_json(json.dumps(transcript, separators=(",", ":")).encode())


def pack_json(transcript: bytes) -> str:
    return base64.b64encode(zlib.compress(transcript, 1)).decode()


def unpack(transcript: str) -> Any:
    return json.loads(unpack_json(transcript))


def unpack_json(transcript: str) -> bytes:
    return zlib.decompress(base64.b64decode(transcript))
