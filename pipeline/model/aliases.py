"""Names that tell nothing of their teams."""

import secrets
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from pipeline.model.spec import Team

# A category with fewer teams than this all but names them.
_CROWD = 5

_HUES = """Amber Azure Bronze Cobalt Copper Coral Crimson Golden Indigo Ivory Jade Lilac Ochre Olive Pearl Russet
Saffron Scarlet Silver Slate Teal Umber Violet""".split()  # noqa: SIM905
_BODIES = """Altair Antares Callisto Capella Castor Ceres Comet Deimos Deneb Europa Lyra Mimas Nebula Oberon Orion
Pallas Phobos Pulsar Quasar Rhea Rigel Sirius Titan Triton Vega Vesta""".split()  # noqa: SIM905


def new_alias(taken: set[str]) -> str:
    """Returns a random alias that is not in `taken`, and adds it there."""
    while True:
        alias = f"{secrets.choice(_HUES)} {secrets.choice(_BODIES)} {10 + secrets.randbelow(90 + len(taken) // 100)}"
        if alias not in taken:
            taken.add(alias)
            return alias


def alias_id(alias: str) -> str:
    return alias.lower().replace(" ", "-")


def without_telling_categories(teams: Sequence[Team]) -> list[Team]:
    """Returns the teams with only those categories that may stand beside an alias.

    One small category hides them all, since being the few that have none would tell as much.
    """
    sizes = Counter(team.category for team in teams if not team.is_guest)
    are_crowds = all(size >= _CROWD for size in sizes.values())
    return [
        replace(team, category="") if team.category and (team.is_guest or not are_crowds) else team for team in teams
    ]
