import asyncio
import re
import threading
from contextlib import aclosing
from dataclasses import replace
from functools import partial

import pytest
from markupsafe import Markup

from pipeline import bundled
from pipeline.background import BackgroundTasks
from pipeline.cli import lookup
from pipeline.contest.challenges import converted_statement, open_challenge
from pipeline.contest.config import Config
from pipeline.kinds import converters
from pipeline.kinds.converters import converters_for
from pipeline.model.errors import JudgeError
from pipeline.model.files import File
from pipeline.statements import library
from pipeline.views.cells import Domes
from pipeline.views.scoreboard import scoreboard
from site_generator.pages import content, source_at
from site_generator.rendering import Renderer
from site_generator.statements import parts, turns
from site_generator.theme import Theme
from tests.support.boards import Game, spec_of
from tests.support.judging import check, opened, tree
from tests.support.pictures import EPS, PDF, SVG, png
from tests.support.tasks import kjudge, package

TEX, MD = "statement/problem.en.tex", "statement/problem.en.md"
SECRET = "7001 1"


def converted(run, files):
    return run(lambda runner: converted_statement(opened(files), runner))


def html_of(run, files):
    statement = converted(run, files)
    assert statement.problems == ()
    return statement.translations[0].html


@pytest.mark.parametrize("path", [TEX, MD])
def test_formulas_are_set_as_mathematics(run, path):
    text = html_of(run, package({path: r"$90^\circ$ $\sqrt[3]{n}$ $n \lg n$ $1/\frac{a}{b}$ $a<b$ $\texttt{<b>}$"}))
    plain = re.sub(r' \w+="[^"]*"|</?(mrow|semantics|mspace)>|<mo>\u2061</mo>', "", text)
    degrees, root, logarithm, fraction, less, typed = re.findall("<math>(.*?)</math>", plain)
    assert degrees == "<msup><mn>90</mn><mo>\N{RING OPERATOR}</mo></msup>"
    assert root == "<mroot><mi>n</mi><mn>3</mn></mroot>"
    assert re.search('<mi [^>]*class="function">lg<', text) and logarithm == "<mi>n</mi><mi>lg</mi><mi>n</mi>"
    assert re.fullmatch("<mn>1</mn><m[io]>/</m[io]><mfrac><mi>a</mi><mi>b</mi></mfrac>", fraction)
    assert (less, typed) == ("<mi>a</mi><mo>&lt;</mo><mi>b</mi>", "<mtext>&lt;b&gt;</mtext>")


@pytest.mark.parametrize(
    ("markdown", "html"),
    [
        (
            "\ufeff# Title\r\n\r\n### Deep\r\n",
            '<div class="problem-name">Title</div>\n<h3 id="statement-deep">Deep</h3>',
        ),
        ("Add <a> and <name>, H<sub>2</sub>O<!-- hint -->", "<p>Add &lt;a&gt; and &lt;name&gt;, H<sub>2</sub>O</p>"),
        (
            "<script>x</script> <b onclick=x style='position:fixed'>y</b>",
            "<p>&lt;script&gt;x&lt;/script&gt; <b>y</b></p>",
        ),
        ('<a href="javascript:x">a</a> [b](../PRIVATE/x)', "<p><span>a</span> <span>b</span></p>"),
        ("$5 or $6, `$a$` $HOME/$USER", "<p>$5 or $6, <code>$a$</code> $HOME/$USER</p>"),
        ("<https://a.org>", '<p><a href="https://a.org" target="_top" rel="noreferrer">https://a.org</a></p>'),
    ],
)
def test_markdown_keeps_its_text_and_runs_nothing(run, markdown, html):
    assert html_of(run, kjudge({"statements.md": markdown})).replace(' style=""', "") == html


@pytest.mark.parametrize(
    ("path", "source", "shown"),
    [
        (TEX, r"\begin{itemize} \item[1)] one \end{itemize} \verb|\item[x]|", r"1) one \item[x]"),
        (TEX, r"\noindent{One} \setlength{\parskip}{1em}{two}\quad three\hspace{1em}four", "One two three four"),
        (TEX, r"\newcommand{\timelimit}{two} \timelimit{} \makebox[1cm][l]{s} $\text{m²}$", "two s m²"),
        (TEX, r"\begin{equation}\label{e}a\end{equation} by \eqref{e}", "a(1) by (1)"),
        (TEX, r"\begin{centering}a\end{centering} \begin{raggedright}b\end{raggedright}", "a b"),
        (TEX, r"\begin{alltt}a b\end{alltt}", "a b"),
        (MD, "$$ is an id.\n\nSo is $$", "$$ is an id. So is $$"),
        (MD, "$$a$$ and $$b$$", "a and b"),
        (MD, r"$2$D, 3$\times$3, $\text{5\%}$", "2D, 3\N{MULTIPLICATION SIGN}3, 5%"),
        (MD, "$src/$name ${a}${b} $5-$6", "$src/$name ${a}${b} $5-$6"),
        (MD, "<b>If</b> a<b and c>d", "If a<b and c>d"),
    ],
)
def test_no_text_is_dropped_or_changed(run, path, source, shown):
    assert " ".join(Markup(html_of(run, package({path: source}))).striptags().split()) == shown


def test_html_and_latex_run_nothing(run):
    page = (
        "<title>T</title><![x]><script>x</script><p id=clock onclick=x>Add.<iframe src=x></iframe><form><svg onload=x>"
    )
    assert html_of(run, kjudge({"statements.md": None, "statement.html": page})) == '<p id="statement-clock">Add.</p>'
    assert html_of(run, package({TEX: r"\href{javascript:x}{a} <script>"})) == "<p><span>a</span> &lt;script&gt;</p>"


def test_pictures_of_each_format_are_published_in_a_form_that_browsers_show(run):
    source = (
        r"\graphicspath{{img/}}\illustration{.3}{a}{Photo}\includegraphics{b.pdf}\includegraphics[scale=3]{c.eps}"
        r"\begin{figure}\begin{minipage}{2cm}\includegraphics{d.svg}\caption{Left}\end{minipage}"
        r"\subfigure[Right]{\includegraphics{a}}\end{figure}"
    )
    pictures = {"a.png": png(), "img/b.pdf": PDF, "c.eps": EPS, "d.svg": SVG, "unused.png": png(4)}
    files = package({TEX: source} | {f"statement/{name}": each for name, each in pictures.items()})
    assert [name.split()[0] for (name,) in converters_for(opened(files).statement)] == ["pandoc", "ghostscript"]
    statement = converted(run, files)
    text = statement.translations[0].html
    assert statement.problems == () and [text.count(words) for words in ("Photo", "Left", "Right")] == [1] * 3
    assert re.findall(r"zoom: ?([\d.]+)", text) == ["0.5", "1.5"]
    a, b, c, d, again = (statement.files[address].read() for address in re.findall('src="(.*?)"', text))
    assert a == again == png() and len(statement.files.where(lambda address: ".bin" not in address)) == 4
    assert [int.from_bytes(drawn[16:20]) for drawn in (b, c)] == [192, 192]
    assert b"script" not in d and b'width="96" height="48"' in d


def test_a_kjudge_statement_brings_its_pictures_to_the_teams(run):
    files = kjudge({"statements.md": "![Map](img/the%20map.png)", "img/the map.png": png(), "img/answer.png": png(4)})
    assert re.fullmatch(r'<p><img src="files/the-map-\w+\.png" alt="Map"></p>', html_of(run, files))
    assert list(opened(files).starter().under("img")) == ["the map.png"]
    assert list(converters_for(opened(files).statement)) == []


def test_latex_takes_in_files_constants_and_the_time_limit(run):
    files = {
        "problem.yaml": "problem_format_version: 2025-09\nname: Sum\nconstants:\n  most: 99\n",
        TEX: r"\input{part} \verb|\input{x}| \lstinputlisting{code.py} \timelimit{} s",
        "statement/part.tex": "Up to \\constant{most}. % A hint\n",
        "statement/code.py": "a % b\n",
    }
    text = converted(run, package(files)).with_limits("2.5 s and 1 GiB for each test.").translations[0].html
    assert re.sub(r"<[^>]*>|\s+", " ", text).split() == ["Up", "to", "99.", r"\input{x}", "a", "%", "b", "2.5", "s"]
    assert "hint" not in opened(package(files)).starter()["statement/part.tex"].text()


@pytest.mark.parametrize(
    ("path", "source", "cause"),
    [
        (TEX, r"\includegraphics{gone}", "It shows gone, which is missing or private."),
        (TEX, r"\includegraphics{solution.png}", "It shows solution.png, which is missing or private."),
        (MD, "![](../data/secret/large/1.png)", "It shows ../data/secret/large/1.png, which is missing or private."),
        (MD, "![](https://a.org/a.png)", "It shows https://a.org/a.png, and pages load nothing from elsewhere."),
        (MD, "![](text.png)", "statement/text.png is not a picture."),
        (TEX, r"\input{../data/secret/large/1.in}", "It includes ../data/secret/large/1.in, which is missing or"),
        (TEX, r"\input{solution}", "It includes solution, which is missing or private."),
        (TEX, r"\def\x#1{\input{#1}}\x{/etc/services}", "Near line 1, it includes /etc/services"),
        (TEX, r"\input{problem.en}", "It includes statement/problem.en.tex in a circle"),
        (TEX, "One\n\n\\begin{itemize}", "pandoc cannot read it. Error at line 4: unexpected end"),
        (TEX, r"\def\a{\a}\a", "pandoc cannot read it. Loop"),
        (TEX, "One\n\\mine{two}", r"Near line 2, \mine{two} cannot be converted."),
        (TEX, r"$\mine$", r"The formula $\mine$ cannot be set."),
        (TEX, r"\cite{knuth}", r"\cite{knuth} cannot be converted."),
        (TEX, r"\ref{gone}", "It refers to gone, which labels no"),
        (TEX, r"\begin{figure}a\caption{A}b\caption{B}\end{figure}", "A caption would be lost."),
        (MD, "| a | b |\n|-|-|\n| $|s|$ | 9 |", "Line 3 has more cells than its table."),
        (MD, "$5% a$", "The formula $5% a$ cannot be set."),
        (MD, r"$\mine$", r"The formula $\mine$ cannot be set."),
        (MD, r"$\begin{mine}a\\b\end{mine}$", r"The formula $\begin{mine}"),
        (MD, "Café".encode("cp1252"), "It is not UTF-8 text."),
    ],
)
def test_a_fault_is_named_with_its_file_and_brings_in_nothing_private(run, path, source, cause):
    private = {"statement/solution.tex": SECRET, "statement/solution.png": png(), "data/secret/large/1.png": png()}
    statement = converted(run, package({path: source, "statement/text.png": "Text"} | private))
    [problem] = statement.problems
    assert problem.startswith(f"{path}: {cause}")
    assert SECRET not in repr(statement.translations) and png() not in [f.read() for f in statement.files.values()]


@pytest.mark.parametrize("name", ["a.png", "part.tex", "problem.sv.md"])
def test_a_link_to_a_private_file_is_refused_and_withheld(run, name):
    link = replace(File.of(b"../data/secret/large/1.in"), link=True)
    own = {"statement/a.png": png(), "statement/part.tex": "", TEX: r"\includegraphics{a}\input{part}"}
    challenge = open_challenge(tree(package(own)) | {f"statement/{name}": link}, "task", Config(title="Test"))
    assert not any(SECRET in file.text() for file in challenge.starter().values())
    found = run(lambda runner: challenge.kind.check(runner, False))
    assert f"The statement's {name} is a link to data/secret/large/1.in, which is private." in found.problems[0]


def test_check_fails_a_broken_statement_that_serve_shows_as_typed_and_a_pdf_stands_in_for(run):
    files = package({TEX: r"Add. \begin{tikzpicture}\end{tikzpicture}"})
    [problem] = check(run, files, thorough=True).problems
    quick = check(run, files, thorough=False)
    assert "Make a PDF of the drawing" in problem and problem in quick.warnings and not quick.problems
    assert converted(run, files).translations[0].typed == files[TEX]
    statement = converted(run, files | {"statement/problem.en.pdf": PDF})
    assert not statement.problems and statement.warnings[0].startswith("Only problem.en.pdf is shown.")
    assert statement.files[statement.translations[0].pdf.address].text() == PDF


@pytest.mark.parametrize(("path", "source"), [(TEX, "One\n\n\\nextsample Two"), (MD, "One\n\n{{nextsample}}\n\nTwo")])
def test_samples_stand_where_the_author_put_them(run, path, source):
    more = {f"data/sample/{n}.{end}": "1 " * (9000 if n == 10 else 1) for n in (2, 10) for end in ("in", "ans")}
    statement = converted(run, package({path: source} | more))
    found = [(part.html.striptags(), part.samples) for part in parts(statement, statement.translations[0], str)]
    assert [(text, [each.name for _, each in samples]) for text, samples in found] == [
        ("One", ["1"]),
        ("Two", ["2", "10"]),
    ]
    assert [[each.text for each in sample.listings] for sample in statement.samples[::2]] == [
        ["1 2\n", "3\n"],
        [None] * 2,
    ]


def test_a_dialogue_is_read_in_turns_and_passes():
    assert turns("<1\n<<2\n>3\n---\n>4\n") == [("reads", "1\n<2\n"), ("writes", "3\n"), ("pass", ""), ("writes", "4\n")]


def test_each_bundled_challenges_page_holds_its_own_statement(run):
    folders = {folder.name: folder for folder in bundled.CHALLENGES.glob("*/")}
    spec = spec_of("points", 1, 1)
    game = Game(replace(spec, challenges=tuple(replace(spec.challenges[0], name=name) for name in folders)))
    for name, folder in folders.items():
        game.statements[name] = run(partial(converted_statement, lookup.challenge(folder)))
        assert not game.statements[name].problems + game.statements[name].warnings, name
    renderer = Renderer(Theme())
    view = scoreboard(game.board(), Domes())
    for name, folder in folders.items():
        written = ("statement/problem.en.md", "statements.md", "PUBLIC/README.md", "README.md")
        source = next(folder / path for path in written if (folder / path).exists()).read_text()
        phrases = re.findall(r"(?<= )[a-z][a-z ,]{25,}[a-z](?= )", source)
        for page in ("index.html", "statement.html"):
            shown = Markup(
                content(source_at(view, renderer, f"challenge/{name}/{page}"), renderer).decode()
            ).striptags()
            assert phrases and [each for each in phrases if " ".join(each.split()) not in shown] == [], name
            assert "Put your solution in this folder" not in shown


def test_a_fetch_that_never_ends_holds_up_no_check(run, monkeypatch):
    answered = threading.Event()
    monkeypatch.setattr(converters, "_PATIENCE_SECONDS", 0)
    monkeypatch.setattr(converters, "_fetching", {})
    monkeypatch.setattr(converters.conda, "is_fetched", lambda _: False)
    monkeypatch.setattr(converters.conda, "fetch", lambda _: answered.wait())
    statement = converted(run, package({TEX: "Add."}))
    answered.set()
    assert "Run `dome doctor --install`." in statement.problems[0] and statement.translations[0].typed == "Add."


def test_a_server_shows_the_source_until_the_converter_works_and_then_converts_once(run, monkeypatch):
    monkeypatch.setattr(library, "_RETRY_SECONDS", 0)
    files, jobs = opened(package({TEX: r"\emph{Add}"})).statement, []

    async def serve(runner):
        mended = asyncio.Event()

        async def flaky(job):
            jobs.append(job)
            if len(jobs) == 1:
                raise JudgeError("The sandbox stopped.")
            await mended.wait()
            return await runner(job)

        async with aclosing(BackgroundTasks()) as tasks:
            statements = library.StatementLibrary(flaky, tasks)
            before = await statements.of({"sum": files})
            mended.set()
            await statements.has_caught_up.wait()
            return [each["sum"].translations[0] for each in (before, await statements.of({"sum": files}))]

    before, after = run(serve)
    assert (before.typed, after.typed, after.html, len(jobs)) == (r"\emph{Add}", "", "<p><em>Add</em></p>", 2)
