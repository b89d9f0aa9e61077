"""Builds the guest, boots it, and exits as its checks did."""

import os
import subprocess
import sys

from pipeline import conda
from tests.guest import image

PASSED = "The guest's checks passed."
UNIT = f"""\
[Unit]
Requires=multi-user.target
After=multi-user.target
SuccessAction=poweroff
FailureAction=poweroff

[Service]
Type=oneshot
WorkingDirectory=/srv/checks
Environment=XDG_CACHE_HOME=/home/dome/.cache
ExecStart={image.VENV}/bin/python -m pytest -v -s --noconftest --tb=short --color=no tests/guest/checks.py
ExecStart=echo "{PASSED}"
StandardOutput=file:/dev/ttyS0
"""

if os.geteuid():
    sys.exit("Building the guest needs root.")
folder = conda.cache_folder() / "guest"
folder.mkdir(parents=True, exist_ok=True)
root = image.debian(folder)
image.install(root)
(root / "etc/systemd/system/checks.service").write_text(UNIT)
disk = image.disk(root, folder / "disk.img")

boot = "root=/dev/vda rw console=ttyS0 quiet loglevel=3 panic=-1 systemd.unit=checks.service systemd.getty_auto=no"
# MongoDB needs AVX, which only this model has under emulation.
line = ["qemu-system-x86_64", "-accel", "tcg", "-cpu", "max", "-smp", "1", "-m", "3G", "-no-reboot"]
line += ["-nodefaults", "-nic", "none", "-display", "none", "-serial", "stdio"]
line += ["-kernel", root / "vmlinuz", "-initrd", root / "initrd.img", "-append", boot]
line += ["-drive", f"file={disk},format=raw,if=virtio,cache=unsafe"]
has_passed = False
with subprocess.Popen(["nice", "-n", "19", *line], stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as guest:
    for said in guest.stdout:
        os.write(1, said)
        has_passed |= said.strip() == PASSED.encode()
disk.unlink()
sys.exit(0 if has_passed else 1)
