"""Works out a challenge's guide, whatever its kind. An unchanged host gives the same guide each time."""

import asyncio
import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import Any

from pipeline import conda
from pipeline.contest.challenges import LoadedChallenge, pins
from pipeline.contest.config import Config
from pipeline.kinds.at_home import RunsAtHome
from pipeline.kinds.jobs import Runner
from pipeline.kinds.languages import LANGUAGES
from pipeline.kinds.versions import versions_of
from pipeline.model.guides import Guide
from pipeline.parsing.limits import LimitSettings
from pipeline.sandbox.toolchains import package_name, toolchain


async def guide_of(challenge: LoadedChallenge, config: Config, run: Runner) -> Guide | None:
    """Returns the guide, or None for a kind that gives none."""
    if not isinstance(challenge.kind, RunsAtHome):
        return None
    home, pinned = await asyncio.to_thread(challenge.kind.at_home), challenge.settings.pinned
    versions = (*await versions_of(home.version_commands, toolchain(pinned), run), *home.own_versions)
    exact = await asyncio.to_thread(_exact, challenge.settings.toolchain)
    image = challenge.settings.image
    grading: dict[str, Any] = {"kind": challenge.kind_name, "versions": list(map(asdict, versions))}
    if home.settings is not None:
        grading["settings"] = {**home.settings, "toolchain": exact, "limits": _as_typed(challenge.settings.limits)}
        if image:
            grading["settings"]["image"] = image
        grading["languages"] = config.languages
    packages = pins(*home.packages, *exact) if exact or home.pip else ()
    libraries = [f"The libraries are {', '.join(home.libraries)}."] if home.libraries else []
    on_image = [f"The server runs it in the container image `{image}`."] if image else []
    remarks = (*on_image, *libraries, *home.remarks)
    return Guide(versions, home.commands, remarks, packages, home.pip, json.dumps(grading, default=str))


def _exact(pinned: conda.Packages) -> conda.Packages:
    """Returns the pins, and any language that came with them, at the versions that were fetched.

    It names no builds, which differ from one system to another.
    """
    if not pinned:
        return ()
    wanted = _names([*pinned, *(language.package for language in LANGUAGES.values())])
    fetched = (each.split()[:2] for each in conda.installed(pinned))
    return pins(*pinned, *(name + version for name, version in fetched if name in wanted))


def _names(packages: Iterable[str]) -> set[str]:
    return set(map(package_name, packages))


def _as_typed(limits: LimitSettings) -> Mapping[str, str | int]:
    """Returns the limits that were set, as challenge.toml would have them."""

    def typed(name: str, value: float) -> str | int:
        return int(value) if name == "processes" else f"{value:f}s" if isinstance(value, float) else f"{value}b"

    return {name: typed(name, value) for name, value in limits.model_dump(exclude_unset=True).items() if value}
