"""Has pandoc turn a LaTeX statement into HTML. That is not yet safe to show: see `cleaning.py`."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from pipeline import wording
from pipeline.kinds.converters import PANDOC, convert_with
from pipeline.kinds.jobs import Runner
from pipeline.model.errors import BadInput
from pipeline.model.files import File, Tree
from pipeline.model.statements import TIME_LIMIT
from pipeline.parsing.latex import INCLUSION, VERBATIM, included_paths
from pipeline.statements.cleaning import Draft
from pipeline.statements.texts import MAX_TEXT, decoded

_COMMAND = (
    "pandoc source --sandbox --from=latex --to=html --math-method=mathml --syntax-highlighting=none --wrap=none "
    "--quiet --output=html --log=log"
)
# What the classes of problemtools and BAPCtools define, and the commands whose text pandoc would drop.
_PREAMBLE = (
    r"\newcommand{\problemname}[1]{\begin{problem-name}#1\end{problem-name}}"
    r"\newcommand{\illustration}[3]{\begin{side-picture}\includegraphics[width=#1\textwidth]{#2}\par #3"
    r"\end{side-picture}}"
    r"\newenvironment{Input}{\section*{Input}}{}"
    r"\newenvironment{Output}{\section*{Output}}{}"
    r"\newenvironment{Interaction}{\section*{Interaction}}{}"
    r"\newcommand{\nextsample}{\begin{next-sample}\end{next-sample}}"
    r"\newcommand{\remainingsamples}{\begin{remaining-samples}\end{remaining-samples}}"
    rf"\newcommand{{\timelimit}}{{{TIME_LIMIT}}}"
    r"\newenvironment{wrapfigure}[3][]{\begin{figure}}{\end{figure}}"
    r"\newcommand{\subfloat}[2][]{\begin{subfigure}{}#2\caption{#1}\end{subfigure}}"
    r"\newcommand{\captionof}[2]{\par #2\par}"
    r"\newenvironment{multicols}[1]{}{}"
    r"\newcommand{\fbox}[1]{#1}\newcommand{\framebox}[2][]{#2}\newcommand{\makebox}[2][]{#2}"
    r"\newcommand{\centerline}[1]{\begin{center}#1\end{center}}"
    r"\newcommand{\scalebox}[2]{#2}\newcommand{\raisebox}[2]{#2}\newcommand{\resizebox}[3]{#3}"
    r"\newcommand{\texttrademark}{™}\newcommand{\textdegree}{°}\newcommand{\texttimes}{\ensuremath{\times}}"
)
_SIZES = "tiny|scriptsize|footnotesize|small|normalsize|large|Large|LARGE|huge|Huge"
# What pandoc may leave out at no loss to the reader. Of an environment that it does not know, it keeps the content.
_LAYOUT = re.compile(
    r"\\(?:begin|end)\{[^{}]*\}"
    rf"|\\(?:{_SIZES}|[hv]fill?|(?:small|med|big)skip|(?:new|clear)page|(?:no)?(?:page|line)break|(?:no)?indent"
    r"|[be]group|centering|raggedright|raggedleft|sloppy|protect|relax|normalfont|FloatBarrier|maketitle|xspace|q?quad"
    r"|(?:text|line|column)width)\s*(?:\[\d\]|\{\})?\s*"
    r"|\\(?:[hv]space|enlargethispage|(?:this)?pagestyle|[hv]?phantom|label|usepackage|usetikzlibrary|graphicspath"
    r"|lstset|captionsetup|cline|needspace|index)\*?\s*(?:\[[^]]*\])?\{(?:[^{}]|\{[^{}]*\})*\}\s*"
    r"|\\(?:setlength|addtolength|setcounter|definecolor|rule|[hv]skip|itemsep|parskip|tabcolsep)\b.*",
    re.DOTALL,
)
_SCALED = re.compile(
    rf"{VERBATIM}|(\\includegraphics\*?\s*\[[^]]*\bscale\s*=\s*(?P<scale>[\d.]+)[^]]*\]\s*\{{[^{{}}]*)", re.S
)
_CAPTIONED = re.compile(r"\\begin\{minipage\}((?:(?!\\(?:begin|end)\{minipage\}).)*)\\end\{minipage\}", re.DOTALL)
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
    # pandoc knows no scale, and keeps only the last of the captions in a figure's minipages.
    source = _SCALED.sub(lambda found: f"{found[0]}?{found['scale']}" if found["scale"] else found[0], source)
    source = _CAPTIONED.sub(_as_subfigure, source)
    # It cannot have a command and an environment of one name.
    source = re.sub(r"\\subfigure\b", r"\\subfloat", source)
    # The preamble has no line end, so the lines keep their numbers.
    done = await convert_with(PANDOC, _COMMAND, File.of((_PREAMBLE + source).encode()), ("html", "log"), run)
    if done.failure:
        failure = re.sub(r'"source" \(line (\d+), column \d+\)', r"line \1", done.failure)
        return Draft("", (f"pandoc cannot read it. {wording.clip(failure, 300)}",), is_incomplete=True)
    problems = tuple(dict.fromkeys(problem for entry in json.loads(done.read("log")) for problem in _problems(entry)))
    text = _REPEATED_CAPTION.sub(r"\1\2", done.read("html").decode().replace(' alt="image"', ""))
    return Draft(text, problems, is_incomplete=bool(problems))


def _as_subfigure(minipage: re.Match[str]) -> str:
    return rf"\begin{{subfigure}}{minipage[1]}\end{{subfigure}}" if "\\caption{" in minipage[1] else minipage[0]


def _problems(entry: Mapping[str, Any]) -> Iterator[str]:
    """Yields a problem for an entry of pandoc's log that tells of something which readers would miss."""
    quoted = wording.clip(" ".join(entry.get("contents", "").split()), 80)
    match entry["type"]:
        case "SkippedContent" if not _LAYOUT.fullmatch(entry["contents"]):
            is_drawing = "picture}" in entry["contents"]
            advice = "Make a PDF of the drawing, and include that" if is_drawing else "Define it, or do without it"
            yield f"Near line {entry['line']}, {quoted} cannot be converted. {advice}."
        case "CouldNotConvertTeXMath":
            yield f"The formula ${quoted}$ cannot be set. Correct it, or define the commands that it uses."
        case "CouldNotLoadIncludeFile" if not entry["path"].endswith(".sty"):
            yield f"Near line {entry['line']}, it includes {wording.clip(entry['path'], 80)}. Write \\input{{FILE}}."
