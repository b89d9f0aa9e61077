"""Renames a class of the entry's that has the name of one in the tests, which its team may never have seen."""

import posixpath

from pipeline.kinds.sources import java_outline, java_renamed
from pipeline.kinds.suite.junit.outlines import names_in
from pipeline.model.files import File, Tree

_SUFFIX = "_own"


def apart_from(tests: Tree, sources: Tree, expected: frozenset[str]) -> Tree:
    """Returns the sources with each such class renamed, unless it is among those that the reference has."""
    files = dict(sources)
    for full_name in sorted(names_in(tests)[0] - expected):
        name = full_name.rpartition(".")[2]
        package = full_name.removesuffix(name)
        texts = {path: file.text() for path, file in files.items() if name.encode() in file.read()}
        outlines = map(java_outline, texts.values())
        if any(outline.package == package and name in outline.types for outline in outlines):
            for path, text in texts.items():
                del files[path]
                is_named_so = posixpath.basename(path) == f"{name}.java"
                new_path = f"{path.removesuffix('.java')}{_SUFFIX}.java" if is_named_so else path
                files[new_path] = File.of(java_renamed(text, package, name, name + _SUFFIX).encode())
    return Tree(files)
