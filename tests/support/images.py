"""Container images as OCI archives, made of this machine's own programs."""

import gzip
import hashlib
import io
import json
import re
import secrets
import shutil
import tarfile
from contextlib import contextmanager
from pathlib import Path

from pipeline.sandbox import images
from tests.support.commands import dome_json, run

# It works only on an image of `with_plus`.
ADDS = "read a b; plus $a $b\n"


def _tar(files):
    """Returns a tar file. Bytes make a file, and a text makes a link to that path."""
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w") as archive:
        for path, content in files.items():
            member = tarfile.TarInfo(path)
            member.mode = 0o755
            if isinstance(content, str):
                member.type, member.linkname = tarfile.SYMTYPE, content
                archive.addfile(member)
            else:
                member.size = len(content)
                archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


def shell_layer(*programs):
    found = {f"bin/{name}": shutil.which(name) for name in programs}
    found |= {path[1:]: path for path in re.findall(r"(/\S+) \(0x", run("ldd", *found.values()))}
    return {path: Path(source).read_bytes() for path, source in found.items()}


def oci_archive(path, layers, config, named=None):
    """Writes an image with these layers. With `named`, its config lists those layers in place of the real ones."""
    files = {"oci-layout": b'{"imageLayoutVersion": "1.0.0"}'}

    def blob(kind, data):
        files[f"blobs/sha256/{(digest := hashlib.sha256(data).hexdigest())}"] = data
        return {"mediaType": f"application/vnd.oci.image.{kind}", "digest": f"sha256:{digest}", "size": len(data)}

    tars = list(map(_tar, layers))
    named = map(_tar, named) if named else tars
    rootfs = {"type": "layers", "diff_ids": [f"sha256:{hashlib.sha256(each).hexdigest()}" for each in named]}
    about = {"architecture": "amd64", "os": "linux", "config": config, "rootfs": rootfs}
    manifest = {"schemaVersion": 2, "config": blob("config.v1+json", json.dumps(about).encode())}
    manifest["layers"] = [blob("layer.v1.tar+gzip", gzip.compress(each, 1)) for each in tars]
    index = {"schemaVersion": 2, "manifests": [blob("manifest.v1+json", json.dumps(manifest).encode())]}
    path.write_bytes(_tar(files | {"index.json": json.dumps(index).encode()}))
    return path


def root_archive(path, files):
    """Writes a tar file of a root folder, as mmdebstrap and `docker export` do."""
    path.write_bytes(_tar({f"./{name}": content for name, content in files.items()}))
    return path


def with_plus():
    """Returns a shell and the program `plus`, whose link is absolute and so leads nowhere on the host."""
    ours = {"opt/plus": b"#!/bin/sh\necho $(($1 + $2))\n", "usr/bin/plus": "/opt/plus"}
    return shell_layer("sh", "bash", "env", "diff") | ours | {"etc/unique": secrets.token_hex().encode()}


@contextmanager
def unpacked(archive):
    digest = dome_json(archive.parent, "unpack", archive)["image"]
    yield digest
    shutil.rmtree(images.folder(digest))
