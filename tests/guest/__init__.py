"""Proves the limits on cgroup v2, under systemd, in a QEMU guest. Run as root: python -m tests.guest"""
