"""Unpacks container images into the user's cache. No daemon and no root are needed."""

import json
import lzma
import os
import posixpath
import shutil
import subprocess
import tarfile
import tempfile
import zlib
from collections.abc import Iterable
from hashlib import file_digest, sha256
from pathlib import Path

from pipeline import conda, wording
from pipeline.model.errors import BadInput
from pipeline.sandbox import images
from pipeline.sandbox.bubblewrap import NOBODY

PACKAGES = ("skopeo >=1.14",)
# A layer's member whose name begins with the first removes a file. The second is the name of one that empties a folder.
_REMOVED, _EMPTIED = ".wh.", ".wh..wh..opq"
_UNREADABLE = (tarfile.TarError, OSError, EOFError, zlib.error, lzma.LZMAError)
_NO_ARCHIVE = "{} cannot be read as a tar archive. Check the path, or save the image again."


def unpack(source: str) -> str:
    """Unpacks the image at `source`, as skopeo spells it, and returns its digest, which Docker calls its ID."""
    with _scratch_folder() as scratch:
        blobs = Path(scratch, "blobs")
        place = _opened(source, Path(scratch, "archive"))
        line = [str(conda.prefix(PACKAGES) / "bin/skopeo"), "--insecure-policy", "--tmpdir", scratch, "copy"]
        done = subprocess.run([*line, "--dest-decompress", "--", place, f"dir:{blobs}"], capture_output=True)
        if done.returncode:
            said = wording.clip(done.stderr.decode(errors="replace").strip().rpartition("msg=")[2], 600)
            raise BadInput(f"{source} cannot be read as an image. Check its name. skopeo says: {said}")
        manifest = json.loads((blobs / "manifest.json").read_bytes())
        parts = (manifest["config"], *manifest["layers"])
        config, *layers = (blobs / part["digest"].removeprefix("sha256:") for part in parts)
        # The digest is a hash of the config alone, and skopeo does not hold the layers to what that says of them.
        if json.loads(config.read_bytes()).get("rootfs", {}).get("diff_ids") != list(map(_digest_of, layers)):
            raise BadInput(f"{source} has other layers than its config names. Build it and save it again.")
        return _store(source, config.read_bytes(), layers)


def transport_of(file: Path) -> str:
    """Returns skopeo's name for the format of a tar file, or nothing if it simply holds a root folder."""
    try:
        with tarfile.open(file) as archive:
            names = {posixpath.normpath(f"/{name}").lstrip("/") for name in archive.getnames()}
    except _UNREADABLE:
        raise BadInput(_NO_ARCHIVE.format(file)) from None
    if "oci-layout" in names:
        return "oci-archive"
    if names.isdisjoint(("bin/sh", "usr/bin/sh")):
        if "manifest.json" in names:
            return "docker-archive"
        raise BadInput(f"{file} is no saved image, and no root folder either, for it has no bin/sh at its top.")
    return ""


def unpack_root_folder(file: Path) -> str:
    """Makes an image of a tar file that holds a root folder. The same file has the same digest on every machine."""
    config = {"rootfs": {"type": "layers", "diff_ids": [_digest_of(file)]}}
    return _store(str(file), json.dumps(config).encode(), [file])


def _digest_of(file: Path) -> str:
    with file.open("rb") as stream:
        return f"sha256:{file_digest(stream, 'sha256').hexdigest()}"


def _scratch_folder() -> tempfile.TemporaryDirectory[str]:
    images.cache().mkdir(mode=0o700, parents=True, exist_ok=True)
    return tempfile.TemporaryDirectory(dir=images.cache())


def _store(source: str, config: bytes, layers: Iterable[Path]) -> str:
    """Puts an image into the cache, whole or not at all, and returns its digest. It replaces a damaged copy."""
    if images.is_intact(digest := f"sha256:{sha256(config).hexdigest()}"):
        return digest
    with _scratch_folder() as scratch:
        (top := Path(scratch).resolve() / "image/root").mkdir(parents=True)
        try:
            for layer in layers:
                with tarfile.open(layer) as archive:
                    _apply(archive, top)
        except _UNREADABLE as error:
            raise BadInput(f"{source} cannot be unpacked: {wording.clip(str(error))}") from None
        _chown_to_nobody(top)
        top.with_name("config.json").write_bytes(config)
        top.with_name(images.LISTING).write_text(images.hash_of_listing(top))
        if images.folder(digest).exists():
            images.folder(digest).rename(Path(scratch, "damaged"))
        top.parent.rename(images.folder(digest))
    return digest


def _opened(source: str, folder: Path) -> str:
    """Returns a source for skopeo. We extract an OCI archive, since skopeo would keep owners, which only root can."""
    transport, _, rest = source.partition(":")
    if transport != "oci-archive":
        return source
    file, colon, name = rest.partition(":")
    try:
        with tarfile.open(file) as archive:
            archive.extractall(folder, filter="data")
    except _UNREADABLE:
        raise BadInput(_NO_ARCHIVE.format(file)) from None
    return f"oci:{folder}{colon}{name}"


def _apply(layer: tarfile.TarFile, top: Path) -> None:
    """Applies a layer to the root folder `top`. Devices, owners and set-id bits are left out."""
    additions = []
    for member in layer:
        if (name := posixpath.basename(member.name)) == _EMPTIED:
            for path in _within(top, member.name).parent.glob("*"):
                _remove(path, top)
        elif name.startswith(_REMOVED):
            _remove(_within(top, posixpath.join(posixpath.dirname(member.name), name.removeprefix(_REMOVED))), top)
        else:
            additions.append(member)
    for member in additions:
        path = _within(top, member.name)
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.is_symlink() or not (member.isdir() and path.is_dir()):
            _remove(path, top)
        if member.isdir():
            path.mkdir(exist_ok=True)
        elif member.issym():
            path.symlink_to(member.linkname)
        elif member.islnk():
            os.link(_within(top, member.linkname), path, follow_symlinks=False)
        elif content := layer.extractfile(member):
            with path.open("xb") as file:
                shutil.copyfileobj(content, file)
            path.chmod(0o755 if member.mode & 0o111 else 0o644)
            # Python's compiled modules are only used if their sources keep their times.
            os.utime(path, (member.mtime, member.mtime))


def _within(top: Path, name: str) -> Path:
    """Returns the path of a layer's member in the root folder `top`. Raises TarError if a link leads out of that."""
    folder, last = posixpath.split(posixpath.normpath(f"/{name}").lstrip("/"))
    if not (parent := (top / folder).resolve()).is_relative_to(top):
        raise tarfile.TarError(f"{name} leads out of the image, through a link.")
    return parent / last


def _remove(path: Path, top: Path) -> None:
    if path == top:
        # With a link in its place, a folder of the host's would become the image, and be given to the sandbox's user.
        raise tarfile.TarError("A layer would replace or remove the image's root folder.")
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def _chown_to_nobody(top: Path) -> None:
    """Gives all of an image's files to the sandbox's user, since a program may change any of them."""
    if os.geteuid() == 0:
        for folder, folders, files in os.walk(top):
            for name in (".", *folders, *files):
                os.lchown(f"{folder}/{name}", int(NOBODY), int(NOBODY))
