"""Takes the comments out of a statement's source, since teams get that source and a comment may hold a hint."""

import re

from pipeline.model.files import File
from pipeline.parsing.latex import VERBATIM

# Only what a group named in _TAKEN_OUT matches is taken out. The patterns match code as well, so that what looks like a
# comment within code is passed over.
_TAKEN_OUT = ("comment", "branch", "line")
_HTML = rb"(?P<comment><!--.*?-->)"
_PATTERNS = {
    ".html": _HTML,
    ".md": rb"(`+)(?:[^\n]|\n(?!\s*\n))+?\1|" + _HTML,
    ".tex": VERBATIM.encode() + rb"|\\(?:url|href|lstinline)\{[^}]*\}"
    rb"|(?P<comment>\\begin\{comment\}.*?\\end\{comment\}|\\iffalse\b(?:(?!\\if(?!f\b)|\\else).)*?\\fi\b)"
    rb"|\\iffalse\b(?P<branch>(?:(?!\\if(?!f\b)).)*?)\\else\b"
    # The sign that starts a comment stays, since it also swallows the line end.
    rb"|\\.|%(?P<line>[^\r\n]*)",
}
_WITHOUT_MARKUP = bytes.maketrans(b"<`", b"  ")


def without_comments(file: File, extension: str) -> File:
    """Returns HTML, Markdown or LaTeX without its comments. A file with any other extension is returned as it is."""
    if extension not in _PATTERNS:
        return file
    source = file.read()
    searched = _with_code_blocks_masked(source) if extension == ".md" and b"<!--" in source else source
    kept, position = [], 0
    for found in re.finditer(_PATTERNS[extension], searched, re.DOTALL):
        if found.lastgroup in _TAKEN_OUT:
            start, end = found.span(found.lastgroup)
            kept.append(source[position:start])
            position = end
    return File.of(b"".join(kept) + source[position:], file.executable)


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
