"""`dome unpack`, which puts a container image into the cache."""

from pathlib import Path

from pipeline.cli import terminal
from pipeline.model.errors import BadInput
from pipeline.sandbox import unpacking
from pipeline.server import host

_TRANSPORTS = ("docker://", "oci:", "oci-archive:", "docker-archive:", "docker-daemon:")
_TAR_FILES = (".tar", ".tar.gz", ".tgz", ".tar.xz", ".tar.bz2")


def run(source: str, as_json: bool) -> None:
    if place := _place(source):
        host.fetch(unpacking.PACKAGES)
        digest = unpacking.unpack(place)
    else:
        digest = unpacking.unpack_root_folder(Path(source))
    name = place.removeprefix("docker://") if place.startswith("docker://") else "NAME"
    terminal.say_report(
        {"image": digest},
        as_json,
        "To run a challenge on it, add to its challenge.toml:",
        "",
        f'image = "{digest}"',
        "",
        f'To let a battle\'s Dockerfiles name it after FROM, put that line under [bases."{name}"] in contest.toml.',
    )


def _place(source: str) -> str:
    """Returns the source as skopeo spells it, or nothing for a tar file of a root folder."""
    if source.startswith(_TRANSPORTS):
        return source
    if Path(source).is_file():
        transport = unpacking.transport_of(Path(source))
        return transport and f"{transport}:{source}"
    if source.endswith(_TAR_FILES):
        raise BadInput(f"{source} does not exist. Check the path.")
    if source.startswith((".", "/")) and Path(source).is_dir():
        raise BadInput(f"{source} is a folder. Make a file of it first: tar -C {source} -cf image.tar .")
    return f"docker://{source}"
