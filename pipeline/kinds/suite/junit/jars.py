"""Has Maven fetch a challenge's jars into the user's cache, once. Maven reads the user's own settings.xml."""

import hashlib
import os
import re
import shutil
import subprocess
import tempfile
import threading
import zipfile
from contextlib import suppress
from pathlib import Path

from pipeline import conda, wording
from pipeline.kinds.suite.junit.pom import Dependencies, is_of_junit
from pipeline.model.errors import JudgeError

MAVEN = ("maven >=3.9,<4",)
_COPY = "org.apache.maven.plugins:maven-dependency-plugin:3.5.0:copy-dependencies"
# An archive of classes holds only for jars with the times that they had when it was made.
_FIXED_TIME = 1e9
_MANIFEST = "META-INF/MANIFEST.MF"
_fetching = threading.Lock()


def are_fetched(dependencies: Dependencies, fetch: bool) -> bool:
    return (folder if fetch else _home)(dependencies).exists()


def folder(dependencies: Dependencies) -> Path:
    """Returns the folder that has JUnit's own jars in junit/, and the others in libraries/. Fetches them if need be."""
    target = _home(dependencies)
    with _fetching:
        if not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
                fetched = _fetch(dependencies, Path(scratch))
                # Another process may have been quicker.
                with suppress(OSError):
                    fetched.rename(target)
    return target


def maven() -> tuple[str, dict[str, str]]:
    """Returns the Maven to run and its environment. The user's own comes first, since it may be set up for a mirror."""
    if own := shutil.which("mvn"):
        return own, dict(os.environ)
    prefix = conda.fetch(MAVEN)
    return str(prefix / "bin/mvn"), os.environ | {"JAVA_HOME": str(prefix / "lib/jvm")}


def _home(dependencies: Dependencies) -> Path:
    return conda.cache_folder() / "libraries" / f"jars-{hashlib.sha256(repr(dependencies).encode()).hexdigest()[:16]}"


def _fetch(dependencies: Dependencies, scratch: Path) -> Path:
    """Returns a new folder with the jars. No code of theirs runs."""
    (scratch / "pom.xml").write_text(dependencies.pom())
    program, environment = maven()
    # Without --update-snapshots, Maven would not ask again for a day for what it once failed to get.
    line = [program, "--batch-mode", "--quiet", "--update-snapshots", _COPY, "-DoutputDirectory=copied"]
    line += ["-Dmdep.prependGroupId", "-DincludeTypes=jar"]
    done = subprocess.run(line, capture_output=True, cwd=scratch, env=environment, stdin=subprocess.DEVNULL)
    if done.returncode:
        said = (done.stdout + done.stderr).decode(errors="replace")
        errors = re.findall(r"(?:\[ERROR\] )+(\w.*)", said.partition("To see the full stack trace")[0])
        reasons = errors or said.strip().splitlines()
        names = wording.some(dependencies.names, 5)
        advice = f"Maven could not fetch {names}. Check the names, the network and ~/.m2/settings.xml."
        raise JudgeError("\n  ".join([advice, *(wording.clip(each, 600) for each in reasons[:2])]))
    fetched = scratch / "fetched"
    # The sandbox's user must be able to read all of it.
    for part in (fetched, fetched / "junit", fetched / "libraries"):
        part.mkdir()
        part.chmod(0o755)
    for jar in (scratch / "copied").iterdir():
        _drop_class_path(jar)
        jar.chmod(0o644)
        os.utime(jar, (_FIXED_TIME, _FIXED_TIME))
        jar.rename(fetched / ("junit" if is_of_junit(jar.name) else "libraries") / jar.name)
    return fetched


def _drop_class_path(jar: Path) -> None:
    """Keeps a jar from bringing in others by its manifest. Debian's name the host's, which would come before ours."""
    with zipfile.ZipFile(jar) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    manifest, dropped = re.subn(rb"(?m)^Class-Path:.*\n( .*\n)*", b"", files.get(_MANIFEST, b""))
    is_signed = any(name.startswith("META-INF/") and name.endswith(".SF") for name in files)
    if dropped and not is_signed:
        with zipfile.ZipFile(jar, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in (files | {_MANIFEST: manifest}).items():
                archive.writestr(name, content)
