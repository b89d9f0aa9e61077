"""A Debian system with gitdome installed as docs/workers.md says, as a folder and then as a disk."""

import hashlib
import platform
import shutil
import subprocess
import sys

from pipeline import conda
from pipeline.sandbox import bubblewrap
from pipeline.store import mongod
from tests.support.ordinary_user import PROJECT

PACKAGES = "linux-image-cloud-amd64 systemd-sysv udev dbus dbus-user-session libpam-systemd python3-venv git make"
VENV = "/opt/gitdome"


def call(*argv):
    return subprocess.run(list(map(str, argv)), check=True, stdout=subprocess.PIPE, text=True).stdout


def debian(folder):
    """This machine's release, from this machine's mirror. It is kept for the next run."""
    root = folder / f"root-{hashlib.sha256(PACKAGES.encode()).hexdigest()[:10]}"
    if not root.exists():
        release = platform.freedesktop_os_release().get("VERSION_CODENAME")
        mirrors = call("apt-get", "indextargets", "--format", "$(REPO_URI)", "Origin: Debian", f"Codename: {release}")
        if not mirrors:
            sys.exit("apt knows no Debian mirror. Run this on Debian, after `apt-get update`.")
        shutil.rmtree(draft := folder / "draft", ignore_errors=True)
        call("mmdebstrap", "--variant=minbase", f"--include={PACKAGES}", release, draft, mirrors.split()[0])
        call("chroot", draft, "useradd", "--create-home", "dome")
        call("chroot", draft, "python3", "-m", "venv", VENV)
        draft.rename(root)
    return root


def install(root):
    """The guest has no network, so it gets wheels, and conda-forge's programs ready fetched."""
    shutil.rmtree(wheels := root / "srv/wheels", ignore_errors=True)
    pip = [sys.executable, "-m", "pip", "--quiet"]
    call(*pip, "wheel", "--no-deps", "--wheel-dir", wheels, PROJECT)
    [ours] = wheels.iterdir()
    extras = ["pytest"]
    call(*pip, "--python", root / "usr/bin/python3", "download", "--dest", wheels, f"{ours}[workers]", *extras)
    inside = ["chroot", root, "env", "-i", f"{VENV}/bin/pip", "--quiet"]
    call(*inside, "uninstall", "--yes", "gitdome")
    call(*inside, "install", "--no-index", "--find-links", "/srv/wheels", "gitdome[workers]", *extras)

    shutil.rmtree(checks := root / "srv/checks", ignore_errors=True)
    for name in ("tests", "docs"):
        shutil.copytree(PROJECT / name, checks / name, ignore=shutil.ignore_patterns("__pycache__"))
    for packages in (bubblewrap.PACKAGES, mongod.PACKAGES):
        fetched = conda.fetch(packages)
        if not (target := root / "home/dome/.cache/gitdome/programs" / fetched.name).exists():
            shutil.copytree(fetched, target, symlinks=True)
    call("chroot", root, "chown", "-R", "dome:", "/home/dome")


def disk(root, path):
    path.unlink(missing_ok=True)
    call("mke2fs", "-q", "-t", "ext4", "-d", root, path, "6G")
    return path
