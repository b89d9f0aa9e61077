"""How a team builds its programs of a battle on its own computer."""

from collections.abc import Iterator

from pipeline.kinds.at_home import AtHome, installed, version_commands_of
from pipeline.kinds.battle.settings import BattleSettings
from pipeline.kinds.fightable import ROLES
from pipeline.kinds.languages import LANGUAGES
from pipeline.kinds.programs import Compiler


def at_home(settings: BattleSettings) -> AtHome:
    uses_the_host = any(not (base.image or base.toolchain) for base in settings.bases.values())
    compiler = Compiler(LANGUAGES, settings.toolchain, settings.limits.for_builds())
    commands = [(f"Build the {role}", f"docker build --network none --tag {role} {role}") for role in ROLES]
    run = "Each program runs by its Dockerfile's `CMD` or `ENTRYPOINT`. On the server, its `FROM` stands for:"
    return AtHome(
        version_commands_of(installed(compiler, LANGUAGES)) if uses_the_host else (),
        tuple(commands),
        remarks=("\n".join([run, "", *_bases(settings)]),),
    )


def _bases(settings: BattleSettings) -> Iterator[str]:
    for name, base in sorted(settings.bases.items()):
        if base.image:
            yield f"- `{name}`: that image, with the digest `{base.image}`."
        elif base.toolchain:
            yield f"- `{name}`: no image, but the server's programs, with `{' '.join(base.toolchain)}` of conda-forge."
        else:
            yield f"- `{name}`: no image, but the server's programs, at the versions above."
