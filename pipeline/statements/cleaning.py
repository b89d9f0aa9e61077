"""Fits converted HTML into a page: it shows only the statement's own pictures, and loads and runs nothing else."""

import html
import re
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from html.parser import HTMLParser
from typing import NamedTuple

import nh3

TEXT_TAGS = {
    *("p", "div", "span", "br", "hr", "a", "img", "center", "blockquote", "pre", "code", "kbd", "samp", "var", "tt"),
    *("h1", "h2", "h3", "h4", "h5", "h6", "em", "strong", "b", "i", "u", "s", "del", "mark", "small", "sub", "sup"),
    *("ul", "ol", "li", "dl", "dt", "dd", "figure", "figcaption", "details", "summary"),
    *("table", "caption", "thead", "tbody", "tfoot", "tr", "th", "td"),
}
_MATH_TAGS = {
    *("math", "mi", "mn", "mo", "mtext", "mspace", "mrow", "mfrac", "msqrt", "mroot", "mstyle", "mpadded", "mphantom"),
    *("msub", "msup", "msubsup", "munder", "mover", "munderover", "mmultiscripts", "mprescripts", "menclose"),
    *("mtable", "mtr", "mtd", "semantics"),
}
_MATH_ATTRIBUTES = {
    *("display", "displaystyle", "scriptlevel", "mathvariant", "form", "stretchy", "fence", "largeop", "accent"),
    *("accentunder", "movablelimits", "lspace", "rspace", "minsize", "maxsize", "linethickness", "columnalign"),
    *("width", "height", "depth", "notation", "mathcolor"),
}
_CLASSES = {"center", "side-picture", "problem-name", "smallcaps", "footnotes", "footnote-ref"}
_CLASSES |= {"next-sample", "remaining-samples", "unbroken", "function", "item-label"}
_CLEANER = nh3.Cleaner(
    tags=TEXT_TAGS | _MATH_TAGS,
    clean_content_tags={"script", "style", "title", "annotation"},
    attributes={
        "*": {"id", "style"},
        "a": {"href", "target", "download"},
        "img": {"src", "alt", "width", "height"},
        "ol": {"start", "type"},
        **{tag: {"colspan", "rowspan"} for tag in ("th", "td")},
        **dict.fromkeys(_MATH_TAGS, _MATH_ATTRIBUTES),
    },
    # What may scroll sideways must be within reach of the keyboard.
    set_tag_attribute_values={"pre": {"tabindex": "0"}, "table": {"tabindex": "0"}},
    allowed_classes=dict.fromkeys(("div", "span", "a", "sup", "mi"), _CLASSES),
    filter_style_properties={"width", "height", "zoom", "color", "text-align", "padding-left", "padding-right"},
    url_schemes={"http", "https", "mailto"},
    link_rel="noreferrer",
)
_OUTSIDE = ("https://", "http://", "mailto:")
# This prefix keeps a statement's ids apart from those of the page around it.
_OWN = "statement-"
_HEADING = re.compile(r"h[1-6]")
_TITLE = re.compile(r"\s*<h1\b[^>]*>(.*?)</h1>", re.DOTALL)
# A browser may break the line between a formula and its punctuation, and sets no space around the lg in n lg n.
_WITH_PUNCTUATION = re.compile(r'([(\[]?)<math\b[^<>]*display="inline"[^<>]*>.*?</math>([.,;:?)\]]*)', re.DOTALL)
_STYLED_LETTER = re.compile(
    "[\N{MATHEMATICAL BOLD CAPITAL A}-\N{MATHEMATICAL MONOSPACE DIGIT NINE}\N{PLANCK CONSTANT}]"
)
_FUNCTION = re.compile(r'(?:(?<=<mi)|(?<=<mi mathvariant="normal"))>(?=[a-zA-Z]{2,}</mi>)')


@dataclass(frozen=True)
class Draft:
    """HTML as a converter gave it, with what could not be converted."""

    html: str
    problems: tuple[str, ...] = ()
    # Whether a reader of the HTML would miss a part of the source.
    is_incomplete: bool = False


class Picture(NamedTuple):
    address: str
    # Its size on the page, as a share of its size in pixels.
    zoom: float = 1.0


def pictures_in(text: str) -> list[str]:
    """Returns the `src` of each picture."""
    rewriter = _Rewriter({}, lambda _: None)
    if re.search("<img|<embed", text, re.IGNORECASE):
        rewriter.feed(text)
    return list(dict.fromkeys(rewriter.lacking))


def cleaned(text: str, pictures: Mapping[str, Picture], download: Callable[[str], tuple[str, str] | None]) -> str:
    """Returns safe HTML to stand under a heading of level 2.

    `pictures` goes by `src`. `download` returns the address and the name of the file that a link leads to, if that is
    offered. Any other picture, and any other link to a file, becomes its text.
    """
    if text.count("<h1") == 1 and (title := _TITLE.match(text)):
        text = f'<div class="problem-name">{title[1]}</div>{text[title.end() :]}'
    text = _FUNCTION.sub(' class="function">', _WITH_PUNCTUATION.sub(_unbroken, text))
    rewriter = _Rewriter(pictures, download)
    rewriter.feed(text)
    rewriter.close()
    # The cleaner comes last, so that no mistake in the rewriting can let a script through.
    return _CLEANER.clean("".join(rewriter.parts)).strip()


def _unbroken(formula: re.Match[str]) -> str:
    return f'<span class="unbroken">{formula[0]}</span>' if formula[1] or formula[2] else formula[0]


class _Rewriter(HTMLParser):
    """Copies HTML into `parts`, with the headings, ids, links and pictures that it needs within our page."""

    def __init__(self, pictures: Mapping[str, Picture], download: Callable[[str], tuple[str, str] | None]) -> None:
        super().__init__()
        self.parts: list[str] = []
        # The `src` of each picture that is not among `pictures`.
        self.lacking: list[str] = []
        self._pictures, self._download = pictures, download
        # The headings that the present one stands under, and itself.
        self._headings: list[str] = []
        # By tag: what its last opening was turned into.
        self._renamed: dict[str, str] = {}
        # Whether we are in text within a formula.
        self._is_words = False

    def parse_marked_section(self, i: int, report: bool = True) -> int:
        """Reads `<![` as a browser does. Older Pythons raise at all but a few words after it."""
        return self.parse_bogus_comment(i)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        # pandoc writes a figure in PDF or EPS as an <embed>.
        tag = "img" if tag == "embed" else tag
        values = {name: value or "" for name, value in attrs if name.isalpha()}
        self._renamed[tag], self._is_words = "div" if tag == "section" else tag, tag == "mtext"
        if "id" in values:
            values["id"] = _OWN + values["id"]
        if _HEADING.fullmatch(tag):
            self._headings = [*(above for above in self._headings if above < tag), tag]
            self._renamed[tag] = f"h{min(6, 2 + len(self._headings))}"
        elif tag == "a":
            link = self._link(values.get("href", ""))
            values = {name: values[name] for name in ("id", "class") if name in values} | link
            self._renamed[tag] = "a" if link else "span"
        elif tag == "img":
            source = values.get("src", "")
            if not (picture := self._pictures.get(source)):
                self.lacking.append(source)
                return self.handle_data(f"[{values.get('alt') or source}]")
            style = values.get("style", "")
            if picture.zoom != 1 and not re.search("width|height", style) and "width" not in values:
                style = f"zoom: {picture.zoom:g}"
            values |= {"src": picture.address, "alt": values.get("alt", "")} | ({"style": style} if style else {})
        listed = "".join(f' {name}="{html.escape(value)}"' for name, value in values.items())
        return self.parts.append(f"<{self._renamed[tag]}{listed}>")

    def handle_endtag(self, tag: str) -> None:
        self._is_words = False
        if tag not in ("br", "img", "embed"):
            self.parts.append(f"</{self._renamed.get(tag, tag)}>")

    def handle_data(self, data: str) -> None:
        # pandoc writes \texttt in a formula with letters that few fonts have, and that no program would accept.
        if self._is_words:
            data = _STYLED_LETTER.sub(lambda letter: unicodedata.normalize("NFKC", letter[0]), data)
        self.parts.append(html.escape(data))

    def _link(self, target: str) -> dict[str, str]:
        if target.lower().startswith(_OUTSIDE):
            return {"href": target, "target": "_top"}
        if target.startswith("#"):
            return {"href": f"#{_OWN}{target[1:]}"}
        found = self._download(target)
        return {"href": found[0], "download": found[1]} if found else {}
