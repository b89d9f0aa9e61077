"""Takes the comments out of a statement's source, since teams get that source and a comment may hold a hint."""

import re
from collections.abc import Iterator

from pipeline.model.files import File
from pipeline.parsing.latex import VERBATIM

# Only what the groups `comment`, `line` and `iffalse` find is taken out. The patterns match code as well, so that what
# looks like a comment within code is passed over.
_HTML = rb"(?P<comment><!--.*?-->)"
_PATTERNS = {
    ".html": _HTML,
    ".md": rb"(`+)(?:[^\n]|\n(?!\s*\n))+?\1|" + _HTML,
    ".tex": VERBATIM.encode() + rb"|\\(?:url|href|lstinline)\{[^}]*\}"
    # `\let\ifhints\iffalse` only names a switch, and skips nothing.
    rb"|\\let\s*\\[a-zA-Z@]+\s*=?\s*\\iffalse\b"
    rb"|(?P<comment>\\begin\{comment\}.*?\\end\{comment\})|(?P<iffalse>\\iffalse\b)"
    # The sign that starts a comment stays, since it also swallows the line end.
    rb"|\\.|%(?P<line>[^\r\n]*)",
}
# `\iff` is an arrow, and commands that take braces, such as `\ifthenelse`, have no `\fi`.
_CONDITIONALS = re.compile(
    rb"\\(?:(?P<if>if(?!f\b)[a-zA-Z]*+(?!\s*\{)|if(?:true|false))|(?P<else>else)|(?P<fi>fi))\b|\\.|%[^\r\n]*"
)
_WITHOUT_MARKUP = bytes.maketrans(b"<`", b"  ")


def without_comments(file: File, extension: str) -> File:
    """Returns HTML, Markdown or LaTeX without its comments. A file with any other extension is returned as it is."""
    if extension not in _PATTERNS:
        return file
    source = file.read()
    searched = _with_code_blocks_masked(source) if extension == ".md" and b"<!--" in source else source
    kept, position = [], 0
    for start, end in _comments(searched, re.compile(_PATTERNS[extension], re.DOTALL)):
        kept.append(source[position:start])
        position = end
    return File.of(b"".join(kept) + source[position:], file.executable)


def _comments(source: bytes, pattern: re.Pattern[bytes]) -> Iterator[tuple[int, int]]:
    """Yields where each comment starts and ends."""
    position = 0
    while found := pattern.search(source, position):
        position = found.end()
        if found.lastgroup == "iffalse":
            start, position = _skipped_by(found, source)
            yield start, position
        elif found.lastgroup in ("comment", "line"):
            yield found.span(found.lastgroup)


def _skipped_by(iffalse: re.Match[bytes], source: bytes) -> tuple[int, int]:
    """Returns the span of a whole `\\iffalse`, or of its first branch if it has an `\\else`. They may be nested."""
    depth, skipped = 0, (iffalse.end(), iffalse.end())
    for found in _CONDITIONALS.finditer(source, iffalse.end()):
        if found.lastgroup == "if":
            depth += 1
        elif found.lastgroup == "else" and depth == 0:
            return iffalse.end(), found.start()
        elif found.lastgroup == "fi":
            skipped = iffalse.start(), found.end()
            if depth == 0:
                break
            depth -= 1
    # A name may only look like a conditional, and then the last `\fi` ends it. With none, it is in a macro's text.
    return skipped


def _with_code_blocks_masked(markdown: bytes) -> bytes:
    """Returns a text of the same length, in whose blocks of code no comment and no span of code can begin.

    It takes a parser to find those blocks: an indented line may also be a part of a list, or of a table in HTML.
    """
    from markdown_it import MarkdownIt  # It is slow to import, and few statements have a comment.

    lines = markdown.splitlines(keepends=True)
    for token in MarkdownIt().parse(markdown.decode("utf-8-sig", errors="replace")):
        if token.type in ("code_block", "fence") and token.map:
            block = slice(*token.map)
            lines[block] = [line.translate(_WITHOUT_MARKUP) for line in lines[block]]
    return b"".join(lines)
