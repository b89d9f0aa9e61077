"""Programs from conda-forge, fetched once into the user's cache. No root is needed."""

import asyncio
import fcntl
import hashlib
import os
import re
import shutil
import subprocess
import time
from pathlib import Path
from typing import TYPE_CHECKING

from pipeline import wording
from pipeline.model.errors import BadInput

if TYPE_CHECKING:
    from rattler import Config

Packages = tuple[str, ...]


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").absolute() / "gitdome"


def prefix(packages: Packages) -> Path:
    """Returns the folder that holds these packages once they are fetched."""
    name = re.split(r"[^\w-]", packages[0])[0]
    return cache_folder() / "programs" / f"{name}-{hashlib.sha256(repr(packages).encode()).hexdigest()[:10]}"


def is_cache_hidden() -> bool:
    """Tells whether the cache lies in /tmp, where each sandbox has a folder of its own."""
    return any(folder.is_relative_to("/tmp") for folder in (cache_folder(), cache_folder().resolve()))


def check_cache() -> None:
    """Raises BadInput if a toolchain that is fetched into the cache would be hidden from sandboxes."""
    if is_cache_hidden():
        raise BadInput("No sandbox would see a toolchain in /tmp. Set XDG_CACHE_HOME to a folder outside it.")


def is_fetched(packages: Packages) -> bool:
    return (prefix(packages) / ".complete").exists()


def installed(packages: Packages) -> Packages:
    """Returns each package that came with these, pinned to its build."""
    records = sorted(prefix(packages).glob("conda-meta/*.json"))
    return tuple("{} =={} {}".format(*record.stem.rsplit("-", 2)) for record in records)


def fetch(packages: Packages, exactly: Packages = ()) -> Path:
    """Installs the packages if they are missing, with a progress bar on a terminal, and returns their folder.

    `exactly` is what `installed` returned for them on another machine.
    """
    target = prefix(packages)
    if is_fetched(packages):
        return target
    target.parent.mkdir(parents=True, exist_ok=True)
    with (target.parent / ".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not is_fetched(packages):
            shutil.rmtree(target, ignore_errors=True)
            # The sandbox's user must be able to read the files.
            umask = os.umask(0o022)
            try:
                asyncio.run(_install(exactly or packages, target))
            finally:
                os.umask(umask)
                # rattler's thread is still in Python as it wakes us, and aborts the process if we exit at once.
                time.sleep(0.25)
            (target / ".complete").touch()
    return target


async def _install(packages: Packages, target: Path) -> None:
    import rattler

    downloads, config = cache_folder() / "downloads", _configuration()
    try:
        records = await rattler.solve(
            ["conda-forge"],
            packages,
            gateway=rattler.Gateway.from_config(config, cache_dir=downloads / "index"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, target, downloads / "packages", execute_link_scripts=False, config=config)
        # We run no package's scripts, but GHC does not work without this step of its own script.
        if (target / "bin/ghc-pkg").exists():
            subprocess.run([target / "bin/ghc-pkg", "recache"], check=True)
    except Exception as error:  # rattler's exceptions share no base class
        raise BadInput(
            f"Could not fetch {wording.some(packages, 5)} from conda-forge. "
            "Check the name and the network, and try again.",
            _mirror_advice(config),
            *str(error).splitlines(),
        ) from error


def _mirror_advice(config: "Config") -> str:
    """Says where a mirror is set, or that none is. rattler passes over a setting whose name is mistyped."""
    files = " and ".join(map(str, config.loaded_from)) or "/etc/rattler/config.toml"
    if config.mirrors:
        return f"Check also the mirror, which is set in {files}."
    return f"No mirror is set. If this site has one, name it under [mirrors] in {files}: see docs/hosting.md."


def _configuration() -> "Config":
    """Returns the settings that all of rattler's tools share, such as mirrors and proxies, from their usual files."""
    from rattler import Config
    from rattler.exceptions import ConfigError

    found = [(path, is_shared) for path, is_shared in Config.config_search_paths("gitdome") if os.path.exists(path)]
    for path, is_shared in found:
        try:
            Config.load_from_locations([(path, is_shared)])
        except ConfigError as error:
            raise BadInput(
                f"{path}: rattler cannot use these settings. Correct them.", *str(error).splitlines()
            ) from error
    return Config.load_from_locations([*found])
