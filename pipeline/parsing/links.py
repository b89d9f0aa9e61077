"""Puts in each link's place a copy of what it points to, which must be in the same tree."""

import os
import posixpath
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property

from pipeline import wording
from pipeline.model.errors import BadInput, Problems
from pipeline.model.files import File, Tree

# Resolving one link may take this many parts of paths, counting those of all the links on its way.
MAX_STEPS = 200
MAX_NESTING = 16
_LEAVES = "which leaves the folder. Put a copy of the file in its place."
_CIRCLES = "which leads round in a circle, or too far. Remove the link."


def without_links(tree: Tree, needed: Callable[[str], bool] = bool, most: int = 100_000) -> Tree:
    """Returns the tree with copies in place of links, adding up to `most` files. Links not `needed` are dropped."""
    links = [path for path, file in tree.items() if file.link]
    if not links:
        return tree
    files = {path: file for path, file in tree.items() if not file.link}
    resolver = Resolver(tree)
    room = most
    problems = Problems()
    for link in filter(needed, links):
        with problems.gather(f"{link} is a link to {wording.clip(tree[link].text())}, "):
            for path, file in resolver.follow(link, link, 0):
                files[path] = file
                if (room := room - 1) < 0:
                    raise BadInput(f"and links may add {most} files at most. Remove it.")
        if room < 0 or len(problems) == 10:
            break
    problems.raise_any()
    return Tree(files)


class Resolver:
    """Follows links within one tree."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._real: dict[str, str] = {}

    def follow(self, path: str, link: str, depth: int) -> Iterator[tuple[str, File]]:
        """Yields the files that a link stands for, as if it were at `path`. Raises BadInput if it does not hold."""
        if depth > MAX_NESTING:
            raise BadInput(_CIRCLES)
        real = self._real[link] = self._real.get(link) or self._real_path(link)
        found = {"": self._tree[real]} if real in self._tree else self._contents.get(real)
        if not found:
            raise BadInput("which does not exist. Fix the link or remove it.")
        for suffix, file in found.items():
            if file.link:
                yield from self.follow(path + suffix, real + suffix, depth + 1)
            else:
                yield path + suffix, replace(file, origin=real + suffix)

    @cached_property
    def _contents(self) -> dict[str, dict[str, File]]:
        """For each folder, its files at any depth, by the rest of their path."""
        contents: dict[str, dict[str, File]] = {}
        for path, file in self._tree.items():
            folder = path
            while folder := posixpath.dirname(folder):
                contents.setdefault(folder, {})[path[len(folder) :]] = file
        return contents

    def _real_path(self, path: str) -> str:
        done: list[str] = []
        rest = path.split("/")
        for _ in range(MAX_STEPS):
            if not rest:
                break
            part = rest.pop(0)
            if part == "..":
                if not done:
                    raise BadInput(_LEAVES)
                done.pop()
            elif (file := self._tree.get("/".join([*done, part]))) and file.link:
                if file.size > 4096 or (target := os.fsdecode(file.read())).startswith("/"):
                    raise BadInput(_LEAVES)
                rest[:0] = target.split("/")
            elif part not in ("", "."):
                done.append(part)
        if rest or not done:
            raise BadInput(_CIRCLES)
        return "/".join(done)
