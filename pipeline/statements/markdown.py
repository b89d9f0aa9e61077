"""Turns Markdown with formulas into HTML. That is not yet safe to show: see `cleaning.py`."""

import html
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any
from xml.etree.ElementTree import tostring

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_block.table import escapedSplit
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.anchors import anchors_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.dollarmath.index import math_block_dollar
from mdit_py_plugins.footnote import footnote_plugin

from pipeline import wording
from pipeline.statements.cleaning import TEXT_TAGS, Draft

# Each attribute must have a value, so that `a<b and c>d` is no tag.
_TAG = re.compile(
    r"""<!--.*?-->|</?([a-z][a-z0-9]*)(?:\s+(?:open|[\w-]+\s*=\s*(?:"[^"<]*"|'[^'<]*'|[^\s<>"']+)))*\s*/?>""",
    re.DOTALL | re.IGNORECASE,
)
_SAMPLES = re.compile(r"\{\{(nextsample|remainingsamples)\}\}")
_NO_FORMULA = re.compile(
    # The sign's partner is in a span of code.
    r"\$[^$`]{0,500}`"
    # Both begin variables of the shell's, as in $src/$name, $DIR$FILE and ${a}${b}.
    r"|\$(?:[^$\\]{0,500}[/:=\"(]\$[\w{(#?]|[A-Z_]{2}[^$\\]{0,500}\$[A-Z_{]|\{\w+\}[^$\\]{0,500}\$\{|\(\w+\)\$\()"
    # They belong to prices, as in 5$/6$ and $5-$6. Between them is nothing that only a formula has.
    r"|(?<=\d)\$[^$\\^]{0,500}\$|\$[^$\\^]{0,500}\$\d"
)
# A formula between double signs is a block only if its first closing sign ends a line of the same paragraph.
_BLOCK = re.compile(r"\$\$(?:(?!\$\$|\n\s*\n).)*\$\$[ \t]*(?:\n|$)", re.DOTALL)
_read_block = math_block_dollar(allow_labels=False)
_ALIGNED = re.compile(r"(\\begin|\\end)\{(?:aligned|gathered|(?:gather|equation)\*?)\}")


@lru_cache(256)
def from_markdown(source: str) -> Draft:
    closed = {name.lower() for name in re.findall(r"</(\w+)", source)}
    problems: list[str] = []
    env = {"tags": {"br", "hr", "img", *(closed & TEXT_TAGS)}, "problems": problems}
    tokens = _MARKDOWN.parse(source, env)
    text = _MARKDOWN.renderer.render(tokens, _MARKDOWN.options, env)
    cut_rows = tuple(_cut_rows(tokens, source.split("\n")))
    return Draft(text, (*problems, *cut_rows), is_incomplete=bool(cut_rows))


def _cut_rows(tokens: Sequence[Token], lines: Sequence[str]) -> Iterator[str]:
    """Yields a problem for each row of a table that has more cells than its heading, since those are dropped."""
    first = columns = 0
    for token in tokens:
        if token.type == "tr_open" and token.map:
            first, columns = token.map[0], 0
        elif token.type == "td_open":
            columns += 1
        elif token.type == "tr_close" and columns:
            cells = escapedSplit(lines[first].lstrip("> \t").removeprefix("|"))
            if "".join(cells[columns:]).strip():
                yield f"Line {first + 1} has more cells than its table. Write \\| for a bar within a cell."


def _markup(state: StateInline, silent: bool) -> bool:
    """Takes a place for samples, a comment, or a tag that is plainly meant as one. A lone `<a>` or `<name>` is text."""
    if found := _SAMPLES.match(state.src, state.pos, state.posMax):
        content = f'<span class="{"next-sample" if found[1] == "nextsample" else "remaining-samples"}"></span>'
    elif (found := _TAG.match(state.src, state.pos, state.posMax)) and (found[1] or "br").lower() in state.env["tags"]:
        content = found[0]
    else:
        return False
    if not silent:
        state.push("html_inline", "", 0).content = content
    state.pos = found.end()
    return True


def _plain_dollar(state: StateInline, silent: bool) -> bool:
    if not _NO_FORMULA.match(state.src, state.pos, state.posMax):
        return False
    if not silent:
        state.pending += "$"
    state.pos += 1
    return True


def _block(state: StateBlock, first: int, last: int, silent: bool) -> bool:
    start = state.bMarks[first] + state.tShift[first]
    return bool(_BLOCK.match(state.src, start)) and _read_block(state, first, last, silent)


def _formula(renderer: object, tokens: Sequence[Token], index: int, options: object, env: dict[str, Any]) -> str:
    # These are slow to import.
    from latex2mathml.commands import MATRICES
    from latex2mathml.converter import convert_to_element

    source, is_inline = tokens[index].content.strip(), tokens[index].type == "math_inline"
    try:
        known = _ALIGNED.sub(r"\1{align*}", source)
        if any(f"\\{name}" not in MATRICES for name in re.findall(r"\\begin\{(.*?)\}", known)):
            raise ValueError("The library would run the rows of that environment together.")
        if re.search(r"(?<!\\)%", source):
            raise ValueError("What follows that sign would be dropped as a comment.")
        formula = convert_to_element(known, display="inline" if is_inline else "block")
        for element in formula.iter():
            # The library leaves a command that it does not know as text, and writes its signs as entities.
            if re.search(r"\\[a-zA-Z]", element.text or ""):
                raise ValueError(element.text)
            element.text = element.text and re.sub(r"\\([%_#&$])", r"\1", html.unescape(element.text))
        return tostring(formula, encoding="unicode", short_empty_elements=False)
    except Exception:  # The library's exceptions share no base class.
        env["problems"].append(
            f"The formula ${wording.clip(source, 80)}$ cannot be set. Correct it, or write \\$ and \\% for those signs."
        )
        return f"<code>{html.escape(source)}</code>"


_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
_MARKDOWN.use(footnote_plugin).use(anchors_plugin, max_level=6)
_MARKDOWN.use(dollarmath_plugin, allow_labels=False, allow_space=False, double_inline=True)
_MARKDOWN.block.ruler.at("math_block", _block)
_MARKDOWN.inline.ruler.before("math_inline", "plain_dollar", _plain_dollar)
_MARKDOWN.inline.ruler.after("autolink", "markup", _markup)
for _rule in ("math_inline", "math_inline_double", "math_block"):
    _MARKDOWN.add_render_rule(_rule, _formula)
