"""`dome match --out`: writes a match's attachments, and a page that shows it in the challenge's viewer."""

import gzip
from collections.abc import Sequence
from pathlib import Path

from pipeline.cli import terminal
from pipeline.kinds.playable import PlayedMatch
from pipeline.model.displays import Viewer, unpack


def write(folder: Path, played: PlayedMatch, names: Sequence[str], seed: int, viewer: Viewer | None) -> None:
    compressed = played.compressed()
    files = {each.name: gzip.decompress(compressed[each.id]) for each in played.attachments}
    (folder / "attachments").mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / "attachments" / name).write_bytes(content)
    if viewer:
        from pipeline.server.watching import page_to_watch  # Slow to import.

        match = {"players": names, "ranks": played.ranks, "seed": seed} | unpack(played.transcript)
        (page := folder / "replay.html").write_bytes(page_to_watch(viewer, match, files))
        terminal.complain(f"To watch the match, open {page} in a browser.")
