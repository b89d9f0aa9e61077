"""What the teacher's Java files declare and use. Each push asks the same, so the answers are kept."""

import re

from cachetools import LRUCache, cached

from pipeline.kinds.sources import java_outline, java_words
from pipeline.model.files import Tree

_MOST_KEPT = 256
# JUnit's settings may name a class of the tests, such as an extension.
_SETTINGS = re.compile(r"tests/(META-INF/.*|[^/]*\.properties)")


def is_java(path: str) -> bool:
    return path.endswith(".java")


@cached(LRUCache(_MOST_KEPT), key=lambda sources: sources.id)
def names_in(sources: Tree) -> tuple[frozenset[str], frozenset[str]]:
    """Returns the full names of the top-level classes in these sources, and all the words in their code."""
    texts = [file.text() for file in sources.values()]
    classes = (outline.package + name for outline in map(java_outline, texts) for name in outline.types)
    return frozenset(classes), frozenset(word for text in texts for word in java_words(text))


def needed_tests(tests: Tree, to_run: tuple[str, ...]) -> Tree:
    """Returns the Java files that are to run, and those with a class that they mention, even in a string.

    So the hidden tests are compiled with their helpers, and the visible ones are not compiled twice.
    """
    return tests.where(_needed_paths(tests, to_run).__contains__)


@cached(LRUCache(_MOST_KEPT), key=lambda tests, to_run: (tests.id, to_run))
def _needed_paths(tests: Tree, to_run: tuple[str, ...]) -> frozenset[str]:
    others = {path: java_outline(tests[path].text()).types for path in tests if is_java(path) and path not in to_run}
    needed = [path for path in tests if (is_java(path) and not others.get(path)) or _SETTINGS.fullmatch(path)]
    for path in needed:  # The list grows as we go.
        words = set(re.findall(r"\w+", tests[path].text()))
        needed += [other for other, types in others.items() if other not in needed and not words.isdisjoint(types)]
    return frozenset(filter(is_java, needed))
