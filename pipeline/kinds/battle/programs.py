"""The job that builds a Dockerfile, and the program that it leaves: a layer on a base, with a command."""

import asyncio
import json
import re
import shutil
from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from pathlib import Path

from pipeline import conda, wording
from pipeline.kinds.archives import read_zip
from pipeline.kinds.battle import dockerfile
from pipeline.kinds.battle.dockerfile import Stage
from pipeline.kinds.battle.settings import BattleSettings, short_name
from pipeline.kinds.builds import Built
from pipeline.kinds.evidence import log_of
from pipeline.kinds.jobs import Job, JobTools
from pipeline.kinds.programs import Unbuildable
from pipeline.model.errors import BadInput, JudgeError
from pipeline.model.excerpts import Excerpt
from pipeline.model.files import File, Tree
from pipeline.model.limits import Limits
from pipeline.sandbox import bubblewrap, images, toolchains
from pipeline.sandbox.pool import Sandbox
from pipeline.sandbox.runs import LOG_SIZE, Breach, Command, Content, Contents, Root, contents
from pipeline.sandbox.toolchains import Toolchain

# A stored program has its command and its environment under this name, which no path in its layer can have.
_ABOUT = "/about"
_MOST_COPIED = 20_000
# What it takes to start a run, in seconds: in any case, for each file or link of the program, and for each byte.
_PER_RUN, _PER_FILE, _PER_BYTE = 0.01, 5e-5, 3e-9
# There is no network, so a package manager should give up at once, and make do with what the base has.
# To pip, this 0 means "no isolation".
_OFFLINE = {"npm_config_offline": "true", "PIP_NO_INDEX": "1", "PIP_NO_BUILD_ISOLATION": "0"}
_OFFLINE |= {"CARGO_NET_OFFLINE": "true", "GOPROXY": "off"}
_DOWNLOADS = re.compile(r"\b(apk|apt|cargo|curl|dotnet|git|go|gradle|mvn|npm|pip3?|wget|yarn)\b")
_NO_NETWORK = (
    "A build has no network. Remove what downloads, and commit those files, or ask the organiser for a base with them."
)
# The host's Python is read-only, so pip installs beside it.
_PIP_HOME = {"PYTHONUSERBASE": "/opt/python", "PIP_USER": "1", "PIP_BREAK_SYSTEM_PACKAGES": "1"}


@dataclass(frozen=True)
class StandIn:
    """What a FROM resolves to: an image's digest, or else the host's programs and some packages."""

    name: str
    image: str
    toolchain: Toolchain

    def __str__(self) -> str:
        return f"{self.name} ({self.image or ', '.join(self.toolchain.pinned) or 'our own programs'})"

    def open(self, tools: JobTools, limits: Limits, owner: str = "") -> AbstractContextManager[Sandbox]:
        mounts = (images.root(self.image),) if self.image else ()
        return tools.sandboxes.open(limits, self.toolchain.pinned, owner, mounts)

    def beginning(self) -> tuple[Stage, Mapping[str, str]]:
        """Returns the stage that a build on this base begins with, and the first layer's links."""
        if self.image:
            own = images.defaults(self.image)
            environment = {"HOME": "/root"} | images.environment(self.image)
            commands = tuple(own.get("Entrypoint") or ()), tuple(own.get("Cmd") or ())
            return Stage(environment, own.get("WorkingDir") or "/", *commands), {}
        environment = bubblewrap.environment(self.toolchain.pinned) | _PIP_HOME
        # Many hosts have only a python3.
        python = shutil.which("python3", path="/usr/bin") or str(toolchains.PYTHON)
        environment["PATH"] = f"/opt/python/bin:{environment['PATH']}"
        return Stage(environment), {"usr/local/bin/python": str(Path(python).resolve())}


@dataclass(frozen=True)
class BuiltProgram:
    argv: tuple[str, ...]
    root: Root

    def root_without(self, *folders: str) -> Root:
        layer = {path: file for path, file in self.root.layer.items() if path.partition("/")[0] not in folders}
        links = {path: target for path, target in self.root.links.items() if path.partition("/")[0] not in folders}
        return replace(self.root, layer=layer, links=links)


@dataclass(frozen=True)
class Image(Job[Built]):
    """The job that builds a Dockerfile on its base, and keeps the program in the store of builds."""

    result = Built
    semantics = 1
    is_kept_at_home = True

    files: Tree
    base: StandIn
    limits: Limits

    @staticmethod
    async def of(files: Tree, settings: BattleSettings, limits: Limits) -> "Image":
        """Returns the job that builds these files. Raises Unbuildable for the faults that show without a build."""
        first = dockerfile.parse(files)[0]
        with first.blamed():
            if not (base := settings.bases.get(name := short_name(first.text))):
                allowed = wording.some(sorted(settings.bases), 30) or "none"
                raise Unbuildable(
                    f"{wording.clip(first.text, 80)} is not a base here. The bases are: {allowed}. "
                    "Name one of them, or ask the organiser to add yours to [bases]."
                )
        if base.image:
            return Image(files, StandIn(name, base.image, Toolchain((), "")), limits)
        pinned = base.toolchain or settings.toolchain
        if pinned and not conda.is_fetched(pinned):
            await asyncio.to_thread(_fetch, pinned)
        return Image(files, StandIn(name, "", toolchains.toolchain(pinned)), limits)

    def execute(self, tools: JobTools) -> Built:
        builder = _Builder(self, tools)
        try:
            tools.builds.put(self.key, builder.build())
        except Unbuildable as error:
            return Built(False, error.args, builder.log)
        return Built(True, (), builder.log)

    def program(self, tools: JobTools) -> BuiltProgram | None:
        """Returns the built program. If the cache has let it go, it is built again, and is None if that fails."""
        stored = tools.builds.get(self.key)
        if stored is None and self.execute(tools).ok:
            stored = tools.builds.get(self.key)
        if stored is None:
            return None
        layer = dict(stored)
        argv, links, environment, folder = json.loads(layer.pop(_ABOUT).data)
        return BuiltProgram(tuple(argv), self.root(layer, links, environment, folder))

    def root(self, layer: Contents, links: Mapping[str, str], environment: Mapping[str, str], folder: str) -> Root:
        return Root(bubblewrap.mount_point(0) if self.base.image else "", layer, links, environment, folder)


class _Builder:
    """Builds one image. Each RUN is a run of its own, on the layer that the last left. Copies wait for the next run."""

    def __init__(self, image: Image, tools: JobTools) -> None:
        self._image, self._tools = image, tools
        self._stage, self._links = image.base.beginning()
        self._layer: Contents = {f"{Path(path).parent}/": Content(b"") for path in self._links}
        self._copies: dict[str, File] = {}
        self._folders: Contents = {}
        self._seconds_left = image.limits.time
        # What all its runs have printed.
        self.log = Excerpt()

    def build(self) -> Contents:
        for each in dockerfile.parse(self._image.files):
            with each.blamed():
                self._stage = self._stage.after(each)
                if each.name == "WORKDIR" and self._stage.folder != "/":
                    self._folders = {**self._folders, f"{self._stage.folder[1:]}/": Content(b"")}
                elif each.name == "COPY":
                    self._copy(each)
                elif each.name == "RUN":
                    self._run(_runnable(each.argv()))
        stage = self._stage
        if not (argv := stage.entrypoint + stage.command):
            raise Unbuildable('Dockerfile has no CMD or ENTRYPOINT. Add one, such as: CMD ["python", "main.py"]')
        self._run(())
        about = json.dumps([_runnable(argv), self._links, stage.environment, stage.folder])
        return {**self._layer, _ABOUT: Content(about.encode())}

    def _copy(self, each: dockerfile.Instruction) -> None:
        most = self._image.limits.output
        room = most - sum(file.size for file in self._copies.values())
        for path, file in self._stage.copies(each, self._image.files):
            room += self._copies.pop(path).size if path in self._copies else 0
            self._copies[path] = file
            if (room := room - file.size) < 0 or len(self._copies) > _MOST_COPIED:
                raise Unbuildable(f"A program may hold {wording.size(most)}, in {_MOST_COPIED} files. Copy less.")

    def _run(self, argv: tuple[str, ...]) -> None:
        image, stage = self._image, self._stage
        if (left := self._seconds_left) <= 0:
            raise Unbuildable(f"The build was stopped. {Breach.WALL.explain(image.limits)}")
        root = image.root(self._layer, self._links, _OFFLINE | stage.environment, stage.folder)
        # The files keep the order of the Dockerfile, in which a later copy replaces an earlier one.
        files = {**self._folders, **contents(self._copies)}
        with image.base.open(self._tools, replace(image.limits, time=left, wall=left)) as sandbox:
            sandbox.start(Command(argv, files, root=replace(root, is_kept=True), log_size=1 << 18))
            done = sandbox.finish()
        self.log = self.log.then(log_of(done), LOG_SIZE)
        if done.breach:
            raise Unbuildable(f"The build was stopped. {done.breach.explain(image.limits)}")
        if done.status:
            what = f"RUN ended with status {done.status}." if argv else "A COPY or WORKDIR failed."
            log = [f"  {line}" for line in wording.ends(done.log.decode(errors="replace"))]
            advice = [_NO_NETWORK] if _DOWNLOADS.search(" ".join(argv)) else []
            raise Unbuildable(what, *log, *advice)
        self._layer, self._links, self._copies, self._folders = done.files, done.links, {}, {}
        self._seconds_left -= done.seconds + overhead(root)


def overhead(root: Root) -> float:
    """Returns the seconds that a run is charged for putting this root in place."""
    count = len(root.layer) + len(root.links)
    return _PER_RUN + _PER_FILE * count + _PER_BYTE * sum(len(file.data) for file in root.layer.values())


def _runnable(argv: tuple[str, ...]) -> tuple[str, ...]:
    if argv and not argv[0]:
        raise Unbuildable("The command begins with an empty word. Put a program's name first in its list.")
    return argv


def _fetch(pinned: conda.Packages) -> None:
    try:
        conda.check_cache()
        conda.fetch(pinned)
    except BadInput as error:
        raise JudgeError(str(error)) from None


def unpacked(files: Tree) -> Tree:
    """Returns a program's files, unzipped if they are one zip such as `algobattle package programs` makes."""
    if len(files) == 1 and (name := min(files)).endswith((".prog", ".zip")):
        return read_zip(files[name], name)
    return files
