"""Has pandoc turn a LaTeX statement into HTML. That is not yet safe to show: see `cleaning.py`."""

import asyncio
import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from pipeline import wording
from pipeline.kinds.converters import PANDOC, convert_with
from pipeline.kinds.jobs import Runner
from pipeline.model.errors import BadInput
from pipeline.model.files import File, Tree
from pipeline.parsing.latex import INCLUSION, included_paths
from pipeline.statements.cleaning import Draft
from pipeline.statements.latex_source import count_captions, for_pandoc
from pipeline.statements.texts import MAX_TEXT, decoded

_COMMAND = (
    "pandoc source --sandbox --from=latex --to=html --math-method=mathml --syntax-highlighting=none --wrap=none "
    "--quiet --output=html --log=log"
)
_SIZES = "tiny|scriptsize|footnotesize|small|normalsize|large|Large|LARGE|huge|Huge"
# What pandoc may leave out at no loss to the reader. Of an environment that it does not know, it keeps the content.
_LAYOUT = re.compile(
    r"\\(?:begin|end)\{[^{}]*\}"
    rf"|\\(?:{_SIZES}|[hv]fil|(?:no)?(?:page|line)break|[be]group|sloppy|protect|relax|normalfont|FloatBarrier"
    r"|maketitle|xspace|(?:text|line|column)width)\s*(?:\[\d\]|\{\})?\s*"
    r"|\\(?:hspace|enlargethispage|(?:this)?pagestyle|[hv]?phantom|label|usepackage|usetikzlibrary|graphicspath"
    r"|lstset|captionsetup|cline|needspace|index)\*?\s*(?:\[[^]]*\])?\{(?:[^{}]|\{[^{}]*\})*\}\s*"
    r"|\\(?:setcounter|definecolor|rule|[hv]skip|itemsep|parskip|tabcolsep)\b.*",
    re.DOTALL,
)
# pandoc writes a reference that it has no number for as its label in brackets.
_UNNUMBERED = re.compile(r'data-reference="([^"]*)">\[\1\]</a>')
# pandoc gives a figure with no caption that of the last figure within it.
_REPEATED_CAPTION = re.compile(r"(<figcaption>.*</figcaption>)(\s*</figure>\s*)\1")
_MOST_INCLUSIONS = 100


def expanded(source: str, folder: str, starter: Tree, problems: list[str]) -> str:
    """Returns the source with each file that it includes put in its place. Only files that teams get are found."""
    count = size = 0

    def included(found: re.Match[str]) -> str:
        nonlocal count, size
        if not (name := found["name"]):
            return found[0]
        if not (path := next((each for each in included_paths(name, folder) if each in starter), None)):
            problems.append(
                f"It includes {wording.clip(name, 80)}, which is missing or private. "
                "Put that in the statement's folder, under a name that does not begin with `solution`."
            )
            return ""
        count, size = count + 1, size + starter[path].size
        if count > _MOST_INCLUSIONS or size > MAX_TEXT:
            raise BadInput(f"It includes {path} in a circle, or too much. Keep to {_MOST_INCLUSIONS} files and 1 MiB.")
        text = decoded(starter[path], f"It includes {path}, which")
        return (
            f"\\begin{{verbatim}}\n{text}\\end{{verbatim}}" if found["listing"] else re.sub(INCLUSION, included, text)
        )

    return re.sub(INCLUSION, included, source)


async def from_latex(source: str, run: Runner) -> Draft:
    """Converts source that includes no other file. A picture's scale follows its name, as in `map.png?0.5`."""
    prepared = await asyncio.to_thread(for_pandoc, source)
    done = await convert_with(PANDOC, _COMMAND, File.of(prepared.encode()), ("html", "log"), run)
    if done.failure:
        failure = re.sub(r'"source" \(line (\d+), column \d+\)', r"line \1", done.failure)
        return Draft("", (f"pandoc cannot read it. {wording.clip(failure, 300)}",), is_incomplete=True)
    text = _REPEATED_CAPTION.sub(r"\1\2", done.read("html").decode().replace(' alt="image"', ""))
    logged = (problem for entry in json.loads(done.read("log")) for problem in _problems(entry))
    problems = tuple(dict.fromkeys((*logged, *_unlogged_losses(source, text))))
    return Draft(text, problems, is_incomplete=bool(problems))


def _unlogged_losses(source: str, text: str) -> Iterator[str]:
    for label in _UNNUMBERED.findall(text):
        yield f"It refers to {wording.clip(label, 80)}, which labels no section, figure, table or equation."
    if len(re.findall("<(?:fig)?caption>", text)) < count_captions(source):
        yield "A caption would be lost. Give each a figure, subfigure or table of its own."


def _problems(entry: Mapping[str, Any]) -> Iterator[str]:
    """Yields a problem for an entry of pandoc's log that tells of something which readers would miss."""
    contents = entry.get("contents", "")
    # What pandoc could read and not write is given as an element, whose last part is its source.
    source = contents if isinstance(contents, str) else str(contents["c"][-1])
    quoted = wording.clip(" ".join(source.split()), 80)
    match entry["type"]:
        case "InlineNotRendered" | "BlockNotRendered" if not _LAYOUT.fullmatch(source):
            yield f"{quoted} cannot be converted. Define it, or do without it."
        case "SkippedContent" if not _LAYOUT.fullmatch(source):
            is_drawing = "picture}" in source
            advice = "Make a PDF of the drawing, and include that" if is_drawing else "Define it, or do without it"
            yield f"Near line {entry['line']}, {quoted} cannot be converted. {advice}."
        case "CouldNotConvertTeXMath":
            yield f"The formula ${quoted}$ cannot be set. Correct it, or define the commands that it uses."
        case "CouldNotLoadIncludeFile" if not entry["path"].endswith(".sty"):
            yield f"Near line {entry['line']}, it includes {wording.clip(entry['path'], 80)}. Write \\input{{FILE}}."
