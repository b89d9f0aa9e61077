"""`dome match`: plays bots against each other, in one game or many."""

import asyncio
import json
import re
import secrets
import tomllib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from pipeline import wording
from pipeline.cli import lookup, match_files, playing, terminal
from pipeline.kinds.jobs import Runner
from pipeline.kinds.playable import Contender, Playable, PlayedMatch
from pipeline.model.displays import unpack
from pipeline.model.errors import BadInput
from pipeline.model.files import Tree
from pipeline.repos.folders import read_file


def run(
    folder: Path,
    name: str,
    bots: list[Path],
    seed: int | None,
    sets: list[str],
    games: int,
    timed: bool,
    out: Path | None,
    as_json: bool,
) -> int:
    if out and games > 1:
        raise BadInput("--out keeps the files of one match. Leave --games out, and pick the match with --seed.")
    if out and out.exists() and not out.is_dir():
        raise BadInput(f"{out} is a file. Give --out a folder, new or not.")
    path = lookup.challenge_folder(folder, name)
    overrides = _overrides(sets)
    challenge = lookup.challenge(path, overrides)
    if not isinstance(kind := challenge.kind, Playable):
        raise BadInput(f"{name} has no matches. Use `dome grade`.")
    _warn_of_typos(path, overrides.get("configs", {}))
    contenders = [_contender(bot) for bot in bots]
    first = secrets.randbelow(10**6) if seed is None else seed

    async def play(run: Runner) -> list[tuple[PlayedMatch, dict[str, Sequence[str]]]]:
        # Each seed is played from each seat.
        size = len(contenders)
        lineups = (
            (contenders[game % size :] + contenders[: game % size], first + game // size) for game in range(games)
        )

        async def play_one(lineup: list[Contender], seed: int) -> tuple[PlayedMatch, dict[str, Sequence[str]]]:
            played, errors = await kind.play(lineup, seed, run, timed)
            return played if out else replace(played, carried={}), errors

        return await asyncio.gather(*(play_one(lineup, each) for lineup, each in lineups))

    results = playing.play(challenge, [folder, path], play, as_json)
    for bot, notes in results[0][1].items():
        terminal.complain(f"{bot} does not build:", *(f"  {note}" for note in notes))
    names = [contender.name for contender in contenders]
    if out:
        match_files.write(out, results[0][0], names, first, kind.viewer)
    if games > 1:
        _show_table(names, [played for played, _ in results], first, as_json)
    else:
        _show_match(names, results[0][0], first, as_json)
    return 1 if results[0][1] else 0


def _warn_of_typos(challenge: Path, given: Mapping[str, Any]) -> None:
    """Warns of keys that resemble known ones. It refuses none, since a design may read keys that are not listed."""
    known = dict(lookup.challenge(challenge).settings).get("configs", {}) if given else {}
    for key in given.keys() - known.keys():
        if close := get_close_matches(key, known, 1):
            terminal.complain(f"--set {key} is not among the challenge's configs. Did you mean {close[0]}?")


def _overrides(sets: list[str]) -> dict[str, Any]:
    """Returns the settings that --set gives. A key goes into the design's configs, unless it is the engine's."""
    found: dict[str, Any] = {}
    for text in sets:
        if not (parts := re.fullmatch(r"(limits\.)?([^=]+)=(.*)", text, re.DOTALL)):
            raise BadInput(f"--set {text} should be KEY=VALUE, such as --set bestOf=9 or --set limits.time=2s")
        try:
            value = tomllib.loads(f"value = {parts[3]}")["value"]
        except tomllib.TOMLDecodeError:
            value = parts[3]
        table = found if parts[2] == "line_count" else found.setdefault("limits" if parts[1] else "configs", {})
        table[parts[2]] = value
    return found


def _contender(path: Path) -> Contender:
    """Reads a bot from its folder, or from its entry file and the folder that holds that."""
    if not path.exists():
        raise BadInput(f"{path} does not exist. Give a bot's entry file, or its folder.")
    home, main = (path, None) if path.is_dir() else (path.parent, path.name)
    files = playing.read_program(home, "bot")
    return Contender(str(path), files | Tree({main: read_file(str(path))} if main else {}), main)


def _show_match(names: list[str], played: PlayedMatch, seed: int, as_json: bool) -> None:
    agents = [
        {"id": seat, "name": name, "status": p.verdict, "reason": p.reason, "seconds": p.seconds, "stderr": p.log}
        for seat, (name, p) in enumerate(zip(names, played.players, strict=True))
    ]
    if as_json:
        report = {"results": json.loads(played.results), "turns": played.turns, "agents": agents, "seed": seed}
        files = [{"name": each.name, "size": each.size} for each in played.attachments]
        terminal.say_json(report | {"attachments": files, "transcript": unpack(played.transcript)}, compact=True)
        return
    for name, player in zip(names, played.players, strict=True):
        if player.log.strip():
            terminal.complain(f"The log of {name}:", *(f"  {line}" for line in player.log.strip().split("\n")))
    rows = [(n, names[n], played.result_of(n), f"{p.seconds:.2f} s", p.reason) for n, p in enumerate(played.players)]
    terminal.say_table([("Seat", "Bot", "Result", "Time", ""), *rows])
    terminal.say(f"{wording.count(played.turns, 'turn')}, with --seed {seed}. Results: {played.results}")
    if played.attachments:
        files_named = wording.some([f"{each.name} ({wording.size(each.size)})" for each in played.attachments])
        terminal.say(f"It attached {files_named}." + ("" if played.carried else " To keep them, add --out DIR."))


def _show_table(names: list[str], matches: list[PlayedMatch], seed: int, as_json: bool) -> None:
    rows = []
    for bot, name in enumerate(names):
        seats = [((bot - game) % len(names), played) for game, played in enumerate(matches)]
        tally = Counter(played.result_of(seat) for seat, played in seats)
        reasons = [played.players[seat].reason for seat, played in seats]
        if (game := next((game for game, reason in enumerate(reasons) if reason), None)) is not None:
            where = f"in seat {seats[game][0]}, with --seed {seed + game // len(names)}"
            terminal.complain(f"{name} was first terminated {where}. {reasons[game]}")
        rows.append((name, tally["win"], tally["tie"], tally["loss"], sum(map(bool, reasons))))
    if as_json:
        bots = [dict(zip(("name", "wins", "ties", "losses", "terminated"), row, strict=True)) for row in rows]
        terminal.say_json({"games": len(matches), "seed": seed, "bots": bots})
    else:
        terminal.say_table([("Bot", "Wins", "Ties", "Losses", "Terminated"), *rows])
        terminal.say(f"{len(matches)} games, with --seed {seed}.")
