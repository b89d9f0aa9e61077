"""Turns Markdown with formulas into HTML. That is not yet safe to show: see `cleaning.py`."""

import html
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any
from xml.etree.ElementTree import tostring

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.anchors import anchors_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin

from pipeline import wording
from pipeline.statements.cleaning import TEXT_TAGS, Draft

_TAG = re.compile(r"""<!--.*?-->|</?([a-z][a-z0-9]*)(?:\s(?:[^<>"']|"[^"<]*"|'[^'<]*')*)?/?>""", re.DOTALL | re.I)
_SAMPLES = re.compile(r"\{\{(nextsample|remainingsamples)\}\}")
# A dollar sign whose partner is in a span of code, or begins a variable of the shell's as in $HOME/$USER.
_NO_FORMULA = re.compile(r"\$(?:[^$`]{0,500}`|[^$]{1,500}\$[A-Z_{])")
_ALIGNED = re.compile(r"(\\begin|\\end)\{(?:aligned|gathered|(?:gather|equation)\*?)\}")


@lru_cache(256)
def from_markdown(source: str) -> Draft:
    closed = {name.lower() for name in re.findall(r"</(\w+)", source)}
    problems: list[str] = []
    text = _MARKDOWN.render(source, {"tags": {"br", "img", *(closed & TEXT_TAGS)}, "problems": problems})
    return Draft(text, tuple(problems))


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


def _formula(renderer: object, tokens: Sequence[Token], index: int, options: object, env: dict[str, Any]) -> str:
    # These are slow to import.
    from latex2mathml.commands import MATRICES
    from latex2mathml.converter import convert_to_element

    source, is_inline = tokens[index].content.strip(), tokens[index].type == "math_inline"
    try:
        known = _ALIGNED.sub(r"\1{align*}", source)
        if any(f"\\{name}" not in MATRICES for name in re.findall(r"\\begin\{(.*?)\}", known)):
            raise ValueError("The library would run the rows of that environment together.")
        formula = convert_to_element(known, display="inline" if is_inline else "block")
        for element in formula.iter():
            # The library leaves a command that it does not know as a name, and writes its signs as entities.
            if element.tag == "mi" and re.match(r"\\[a-zA-Z]", element.text or ""):
                raise ValueError(element.text)
            element.text = element.text and html.unescape(element.text)
        return tostring(formula, encoding="unicode", short_empty_elements=False)
    except Exception:  # The library's exceptions share no base class.
        env["problems"].append(
            f"The formula ${wording.clip(source, 80)}$ cannot be set. Correct it, or write \\$ for a dollar sign."
        )
        return f"<code>{html.escape(source)}</code>"


_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
_MARKDOWN.use(footnote_plugin).use(anchors_plugin, max_level=6)
# With these settings, prices are no formulas.
_MARKDOWN.use(dollarmath_plugin, allow_labels=False, allow_space=False, allow_digits=False, double_inline=True)
_MARKDOWN.inline.ruler.before("math_inline", "plain_dollar", _plain_dollar)
_MARKDOWN.inline.ruler.after("autolink", "markup", _markup)
for _rule in ("math_inline", "math_inline_double", "math_block"):
    _MARKDOWN.add_render_rule(_rule, _formula)
