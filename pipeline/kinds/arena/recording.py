"""A match of a tournament, whose transcript and logs become files. So results and displays only name them."""

import json
from dataclasses import dataclass, replace

from pipeline.kinds.arena.match import Match
from pipeline.kinds.jobs import JobTools
from pipeline.kinds.playable import PlayedMatch
from pipeline.model.displays import unpack_json
from pipeline.model.matches import MatchFiles

# No file that a match attaches has a name that begins with a dot.
_TRANSCRIPT, _LOGS = ".transcript", ".logs"
# Of a longer log, so many characters are kept from its start and from its end, where a crash gives its reason.
_LOG_START, _LOG_END = 2_000, 6_000


@dataclass(frozen=True)
class RecordedMatch(Match):
    def execute(self, tools: JobTools) -> PlayedMatch:
        return recorded(super().execute(tools))


def recorded(played: PlayedMatch) -> PlayedMatch:
    """Returns the match with its transcript and its logs moved into attachments."""
    files = {_TRANSCRIPT: unpack_json(played.transcript)}
    if any(logs := [_shortened(player.log) for player in played.players]):
        files[_LOGS] = json.dumps(logs).encode()
    own = played.attaching(files)
    return replace(
        played,
        transcript="",
        players=tuple(replace(player, log="") for player in played.players),
        attachments=(*played.attachments, *own.attachments),
        carried={**played.carried, **own.carried},
    )


def files_of(played: PlayedMatch) -> MatchFiles:
    named = {file.name: file for file in played.attachments}
    transcript, logs = named.pop(_TRANSCRIPT, None), named.pop(_LOGS, None)
    return MatchFiles(transcript, tuple(named.values()), logs)


def _shortened(log: str) -> str:
    log = log.strip("\n")
    return log if len(log) <= _LOG_START + _LOG_END else f"{log[:_LOG_START]}\n[...]\n{log[-_LOG_END:]}"
