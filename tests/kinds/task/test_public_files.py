"""Teams get of a task only what is surely meant for them."""

import pytest

from tests.support.judging import check, judge, opened
from tests.support.tasks import RIGHT, kjudge, package

ALWAYS = {"README.md", "samples/1.in", "samples/1.ans"}


def given(files):
    return set(opened(files).kind.starter()) - ALWAYS


def test_only_a_language_may_follow_a_statements_name(run):
    public = {"statements.md", "Statement.pdf", "statement.vi.md", "statement-en.pdf", "statement_pt-BR.html"}
    words = ("solution", "sol", "old", "draft", "v2", "ans", "en-solution", "en.solution", "2")
    private = {f"statement{mark}{word}.md" for word in words for mark in "-._"} | {"statements.md~"}
    files = kjudge(dict.fromkeys(public | private, "Text."))
    assert given(files) == public
    assert "Teams do not get statement-2.md" in check(run, files, False).warnings[0]
    listed = {"challenge.toml": 'public = ["statement-2.md"]'}
    assert given(files | listed) == public | {"attachments/statement-2.md"}


def test_a_package_gives_its_statement_with_the_pictures_that_it_shows():
    tex = (
        "The answer is a tree.\n\\includegraphics[width=2cm]{plot}\n\\illustration{0.3}{art/a.jpg}{notes}\n% {old.png}"
    )
    public = {"problem.en.tex": tex, "problem.sv.md": "![](b.svg) <img src='./c.png'>", "problem.fil.pdf": ""}
    public |= dict.fromkeys(("plot.pdf", "art/a.jpg", "b.svg", "c.png"), "")
    private = ("problem.solution.tex", "problem.old.pdf", "answer.png", "tree.pdf", "notes.pdf", "old.png")
    files = {f"problem_statement/{path}": text for path, text in (public | dict.fromkeys(private, "")).items()}
    assert given(package(files)) == {f"statement/{path}" for path in public}


def test_a_package_gives_no_leftover_and_no_folder_that_its_format_keeps_back():
    public = {"attachments/tool.py", "attachments/templates/python3/a.py"}
    private = {"attachments/tool.py~", "attachments/.tool.py.swp", "attachments/.env", "attachments/drafts/a.py"}
    private |= {"data/sample/1.files/a.txt.orig", "data/sample/.old/2.in", "data/sample/.old/2.ans"}
    changes = dict.fromkeys(public | private, "x") | {"problem.yaml": "problem_format_version: 2025-09"}
    assert given(package(changes)) == public


@pytest.mark.parametrize(
    ("name", "text", "seen"),
    [
        ("problem.tex", "a% use DP\n% 42\n50\\% of b\\\\% x\n", "a%\n%\n50\\% of b\\\\%\n"),
        ("problem.tex", "a\\iffalse $x \\iff y$ \\fi b\\begin{comment}\nDP\n\\end{comment}", "a b"),
        ("problem.tex", "\\begin{verbatim}\n5 % 2\n\\end{verbatim} \\verb|%d| \\url{a%20b} c", None),
        ("problem.tex", "a\\iffalse DP \\ifx\\a\\b one\\else two\\fi greedy % \\fi\nsort\\fi b", "a b"),
        ("problem.tex", "a\\iffalse\\ifthenelse{1=1}{DP}{} \\iffalse{x}\\fi \\fill DP\\fi b", "a b"),
        ("problem.tex", "\\iffalse DP\\else a\\fi \\iffalse DP\\fi b", "\\iffalse\\else a\\fi  b"),
        ("problem.tex", "\\let\\ifshort\\iffalse \\let\\iflong = \\iffalse \\ifshort a\\fi b", None),
        ("problem.tex", "\\newcommand{\\hide}{\\iffalse} a % DP", "\\newcommand{\\hide}{\\iffalse} a %"),
        ("problem.tex", "a\\iffalse \\newif\\ifshort DP\\fi b", "a b"),
        ("problem.md", "a <!-- use\nDP --> b, 50%", "a  b, 50%"),
        ("problem.md", "`<!-- a -->`\n```\n<!-- b -->\n```\n\n    <!-- c -->\n", None),
        ("problem.md", "1. a\n   - b\n\n     <!-- DP -->\n", "1. a\n   - b\n\n     \n"),
        ("problem.md", "<table>\n    <!-- DP -->\n</table>", "<table>\n    \n</table>"),
        ("problem.md", "a\r\n\tb <!-- DP -->\r\n\r\n\t<!-- c\r\n\r\n<!-- DP -->", "a\r\n\tb \r\n\r\n\t<!-- c\r\n\r\n"),
        (
            "problem.md",
            "```a``` <!-- DP -->\n\n> ~~~\n> <!-- b -->\n\n```\n",
            "```a``` \n\n> ~~~\n> <!-- b -->\n\n```\n",
        ),
    ],
)
def test_a_statement_loses_its_comments_and_keeps_its_code(name, text, seen):
    starter = opened(package({f"statement/{name}": text})).kind.starter()
    assert starter[f"statement/{name}"].text() == (seen or text)


def test_an_attachment_that_copies_an_accepted_solution_is_refused(run):
    [problem] = check(run, package({"attachments/template.py": RIGHT}), False).problems
    assert "attachments/template.py" in problem
    assert "accepted/sum.py" in problem


def test_no_leftover_lies_where_an_entry_is_built_or_run(run):
    script = "ls | grep -q -e '~' -e bak && exit 1\ncat code.py grader.* > code\n"
    files = kjudge(
        {"compile_py3.sh": script.replace("ls |", "ls *.py* |"), "grader.py": "", "grader.py~": "", "sol.py.bak": ""}
    )
    assert judge(run, files, RIGHT).score == 100
    entry = f"import os\nassert not os.path.exists('lib.py~')\n{RIGHT}"
    assert judge(run, package({"include/python3/lib.py~": "", "include/python3/lib.py": ""}), entry).score == 100


@pytest.mark.parametrize(
    ("statement", "given_name", "title"),
    [
        ("% \\problemname{Old}\n\\problemname{Cats \\& Dogs~II}", "", "Cats & Dogs II"),
        ("\\problemname{$A+B$}\n%% plainproblemname: A+B", "", "A+B"),
        ("\\problemname{\\emph{Marked}}", "", ""),
        ("\\problemname{Statement}", "name: Given", "Given"),
    ],
)
def test_a_package_without_a_name_has_its_statements_title(statement, given_name, title):
    files = package({"problem_statement/problem.en.tex": statement, "problem.yaml": given_name or "source: Us"})
    assert opened(files).settings.title == title
