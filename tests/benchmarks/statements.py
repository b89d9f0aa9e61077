"""Converting LaTeX statements, against problemtools, which has no sandbox and leaves its formulas to a script."""

import asyncio
import os
import statistics
import time
from contextlib import chdir
from pathlib import Path
from unittest.mock import patch

from problemtools import problem2html
from problemtools.diagnostics import LoggingDiagnostics

from pipeline.cli import lookup
from pipeline.contest.challenges import converted_statement
from pipeline.grading.grader import Grader
from pipeline.grading.order import JobRequest, Urgency
from pipeline.server import host
from pipeline.server.statement_documents import standalone
from tests.benchmarks.stage import verdict
from tests.support.contests import write
from tests.support.tasks import package

TARGET = 2
FINDER = """#!/bin/sh
IFS=:
for path in "$1" $(echo "$TEXINPUTS" | sed "s|:|/$1:|g"); do [ -f "$path" ] && exec echo "$path"; done
"""
SECTION = r"""
\section*{Part %d}
The first line has $n$ and $k$ ($1 \le k \le n \le 10^5$). Print $\sum_{i=1}^n \frac{a_i}{k}$, or \texttt{impossible}.
\begin{tabular}{|l|l|} \hline Group & Limit \\ \hline 1 & $n \le \sqrt{k}$ \\ \hline \end{tabular}
"""


def measure(scratch, packages):
    print("\nA LaTeX statement to a page, against problemtools")
    for label, sections in (("short", 4), ("long", 200)):
        texts = (rf"\problemname{{Sum {n}}}" + "".join(SECTION % each for each in range(sections)) for n in range(4))
        folders = [
            write(scratch / f"{label}{n}", package({"problem_statement/problem.en.tex": text}))
            for n, text in enumerate(texts)
        ]
        yield _compare(f"{sections} sections", folders, scratch)
    if packages:
        yield _compare(f"{len(packages)} packages", packages, scratch)


def _compare(label, folders, scratch):
    """Both run in this process, so that neither pays for its imports in the median."""
    with host.sandboxes([]) as pool, host.executor(pool, 1, None) as executor:
        ours = statistics.median(asyncio.run(_ours(folders, Grader(executor, None))))
    # problemtools calls these programs of TeX Live's. The stand-ins spare it the time of the real ones.
    write(scratch, {"bin/kpsewhich": FINDER})
    write(scratch, dict.fromkeys(("bin/pdflatex", "bin/dvisvgm"), "#!/bin/sh\nexit 1\n"))
    with chdir(scratch), patch.dict(os.environ, PATH=f"{scratch / 'bin'}:{os.environ['PATH']}"):
        theirs = statistics.median(map(_theirs, folders))
    figures = f"{ours * 1000:6.0f} ms   problemtools {theirs * 1000:6.0f} ms   {theirs / ours:5.1f} times as fast"
    print(f"  {label:<14} {figures} (target: {TARGET})   {verdict(theirs >= TARGET * ours)}")
    return theirs >= TARGET * ours


async def _ours(folders, grader):
    seconds = []
    for challenge in map(lookup.challenge, folders):
        began = time.perf_counter()
        statement = await converted_statement(challenge, grader.runner(JobRequest(Urgency.PUSH, "bench")))
        standalone("Title", statement, statement.translations[0])
        seconds.append((time.perf_counter() - began) / len(statement.translations))
        assert not statement.problems
    return seconds


def _theirs(folder):
    began = time.perf_counter()
    options = problem2html.get_parser().parse_args(["--quiet", "--messy", str(folder)])
    problem2html.convert(options, LoggingDiagnostics.create("problem2html"))
    seconds = time.perf_counter() - began
    assert "<h2" in Path(f"{folder.name}_html/index.html").read_text()
    return seconds
