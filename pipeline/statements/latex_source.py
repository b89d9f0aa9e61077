"""Rewrites the LaTeX that pandoc would misread or drop. Every line keeps its number."""

import re
from collections.abc import Callable

from pipeline.model.statements import TIME_LIMIT
from pipeline.parsing.latex import VERBATIM

# pandoc would drop the text in braces that follows one of these. Each may also be used as an environment.
_WITHOUT_EFFECT = "noindent indent centering raggedright raggedleft smallskip medskip bigskip newpage clearpage vfill"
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
    r"\newenvironment{wrapfigure}[1]{\begin{figure}}{\end{figure}}"
    r"\newcommand{\subfloat}[2][]{\begin{subfigure}{}#2\caption{#1}\end{subfigure}}"
    r"\newcommand{\captionof}[2]{\par #2\par}"
    r"\newenvironment{multicols}[1]{}{}"
    r"\newcommand{\fbox}[1]{#1}\newcommand{\framebox}[1]{#1}\newcommand{\makebox}[1]{#1}"
    r"\newcommand{\centerline}[1]{\begin{center}#1\end{center}}"
    r"\newcommand{\scalebox}[2]{#2}\newcommand{\raisebox}[1]{#1}\newcommand{\resizebox}[3]{#3}"
    r"\newcommand{\texttrademark}{™}\newcommand{\textdegree}{°}\newcommand{\texttimes}{\ensuremath{\times}}"
    r"\newcommand{\textvisiblespace}{␣}\newcommand{\tag}[1]{\qquad\text{(#1)}}"
    r"\newcommand{\vspace}[1]{}\newcommand{\setlength}[2]{}\newcommand{\addtolength}[2]{}"
    r"\newcommand{\hfill}{\ }\newcommand{\quad}{\hspace{1em}\ }\newcommand{\qquad}{\quad\quad}"
) + "".join(rf"\newcommand{{\{name}}}{{}}\newcommand{{\end{name}}}{{}}" for name in _WITHOUT_EFFECT.split())
_OPTIONS = r"(?:\[[^]\n]*\])*"
# Each pattern is given with what takes its place.
_REPLACEMENTS = {
    # The author's own definitions win over those above.
    r"\\new(?P<what>command|environment)\b": r"\\renew\g<what>",
    # pandoc cannot have a command and an environment of one name.
    r"\\subfigure\b": r"\\subfloat",
    r"(?P<edge>\\begin|\\end)\{centering\}": r"\g<edge>{center}",
    # It knows no scale, so that follows the picture's name, as in `map.png?0.5`.
    r"\\includegraphics\*?\s*\[[^]]*\bscale\s*=\s*(?P<scale>[\d.]+)[^]]*\]\s*\{[^{}]*": r"\g<0>?\g<scale>",
    # A definition can take neither a star nor a second option.
    r"\\vspace\*": r"\\vspace",
    rf"(?P<command>\\(?:make|frame)box\b){_OPTIONS}": r"\g<command>",
    rf"(?P<command>\\raisebox|\\begin\{{wrapfigure\}}){_OPTIONS}\{{[^{{}}\n]*\}}{_OPTIONS}": r"\g<command>",
    # The words on either side would run together.
    r"(?<=[\w.,:;$])\\hspace\b": r"\\ \\hspace",
}
_MINIPAGE = r"\\begin\{minipage\}(?P<content>(?:(?!\\(?:begin|end)\{minipage\}).)*)\\end\{minipage\}"
_OF_A_LIST = (
    r"\\(?P<edge>begin|end)\{(?P<list>itemize|enumerate|description)\}"
    r"|\\item(?P<space>\s*)\[(?P<label>(?:\{[^{}]*\}|\$[^$]*\$|[^]{$])*)\]"
)
# A label, and what follows it in its row of equations.
_LABELLED_ROW = (
    r"(?s)(?P<tag>\\tag\{[^{}]*\}\s*)?\\label\{(?P<label>[^{}]*)\}"
    r"(?P<rest>(?:\\begin\{(?P<inner>\w+)\}.*?\\end\{(?P=inner)\}|.)*?)(?=\\\\|\\end\{)"
)
_EQUATIONS = r"\\begin\{(?P<kind>equation|align|gather|multline|eqnarray)\}.*?\\end\{(?P=kind)\}"


def for_pandoc(source: str) -> str:
    """Returns source that pandoc sets as LaTeX would set this, which must include no other file."""
    source = re.sub(r"(?s)(?<=\\begin\{alltt\}).*?(?=\\end\{alltt\})", lambda text: text[0].replace(" ", "~"), source)
    for pattern, replacement in _REPLACEMENTS.items():
        source = _replaced(pattern, lambda found: found.expand(replacement), source)  # noqa: B023
    return _PREAMBLE + _with_equation_numbers(_with_labels_of_items(_replaced(_MINIPAGE, _as_subfigure, source)))


def count_captions(source: str) -> int:
    return len(re.findall(r"\\caption\s*[\[{]", re.sub(VERBATIM, "", source, flags=re.DOTALL)))


def _replaced(pattern: str, replacement: Callable[[re.Match[str]], str], source: str) -> str:
    """Replaces each match of the pattern that is not in verbatim text."""
    return re.sub(
        rf"(?s)(?P<verbatim>{VERBATIM})|{pattern}", lambda found: found["verbatim"] or replacement(found), source
    )


def _as_subfigure(minipage: re.Match[str]) -> str:
    """Makes a subfigure of a minipage with a caption, since pandoc keeps only the last caption of the minipages."""
    content = minipage["content"]
    return rf"\begin{{subfigure}}{content}\end{{subfigure}}" if "\\caption{" in content else minipage[0]


def _with_labels_of_items(source: str) -> str:
    """Puts the label of each item into its text, since pandoc keeps labels only in a description."""
    open_lists: list[str] = []

    def rewritten(found: re.Match[str]) -> str:
        if found["edge"] == "begin":
            open_lists.append(found["list"])
        elif found["edge"] == "end":
            del open_lists[-1:]
        elif open_lists and open_lists[-1] != "description":
            return rf"\item{found['space']}\begin{{item-label}}{{}}{found['label']}\end{{item-label}}"
        return found[0]

    return _replaced(_OF_A_LIST, rewritten, source)


def _with_equation_numbers(source: str) -> str:
    """Numbers the equations that have a label, and puts those numbers where the text refers to them."""
    numbers: dict[str, str] = {}

    def numbered(row: re.Match[str]) -> str:
        if tag := re.search(r"\\tag\{([^{}]*)\}", row[0]):
            numbers[row["label"]] = tag[1]
            return row[0]
        return rf"{row['rest']}\tag{{{numbers.setdefault(row['label'], str(len(numbers) + 1))}}}"

    def referred(found: re.Match[str]) -> str:
        if not (number := numbers.get(found["label"])):
            return found[0]
        return f"{{({number})}}" if found["bracketed"] else f"{{{number}}}"

    source = _replaced(_EQUATIONS, lambda found: re.sub(_LABELLED_ROW, numbered, found[0]), source)
    return _replaced(r"\\(?P<bracketed>eq)?ref\{(?P<label>[^{}]*)\}", referred, source)
