import re
import shutil
import sys

import pytest
from jinja2 import Environment, nodes

from pipeline.model.errors import BadInput
from pipeline.model.submissions import LISTED_VERDICTS
from pipeline.server.website import check_theme
from site_generator.theme import SIGNED_IN, TEMPLATES
from site_generator.words import BLANK, FRENCH, Words
from tests.support.boards import Game, spec_of
from tests.support.commands import git, until
from tests.support.contests import commit_all, make_contest, write
from tests.support.judging import tree
from tests.support.ordinary_user import PROJECT
from tests.support.servers import Server

SETTINGS = """\ufefflanguage = "FR_ca"\r
[colours]\r
accent = ["#123456", "#abc"]\r
[resources.oxygen]\r
name = "<Air>"\r
colour = "#00f"\r
[words]\r
"Systems" = "Modules"\r
"""


def extending(name, block, text):
    return {f"templates/{name}": f'{{% extends "builtin/{name}" %}}\n{{% block {block} %}}\n{text}{{% endblock %}}'}


def test_a_theme_changes_words_colours_logo_and_templates(site):
    theme = {
        "theme.toml": SETTINGS,
        "style.css": "h1{}",
        "Logo.PNG": b"\x89",
        "assets/a.svg": "<svg/>",
        ".DS_Store": "",
    }
    theme |= extending("base.html", "footer", "{% include '_thanks.html' %}") | {"templates/_thanks.html": "Merci !"}
    theme |= extending("system.html", "name", "{{ team|upper }}")
    check_theme(tree(theme))
    board = Game(spec_of("dome", 2, 1)).settle({("t0", "oxygen"): 0.25}).board()
    site.write(board, theme)
    page = site.read("team/t0/index.html")
    for part in ('lang="fr-ca"', "&lt;Air&gt;", "Énergie", "Modules", "<b>2,5</b>", "../../theme/logo.png", "Merci !"):
        assert part in page
    assert "<title>LAZY HERONS" in site.read("team/t1/oxygen/index.html")
    assert site.read("theme/style.css").split("\n") == [
        ":root { --accent: light-dark(#123456, #aabbcc); }",
        ".r-oxygen { --hue: light-dark(#0000ff, #3333ff); }",
        "h1{}",
    ]
    assert site.write(board, theme | {"style.css": ""}) == {"theme/style.css", "pulse.html"}
    for path in ("assets/a.svg/b", "assets/a.svg"):
        site.write(board, {path: path})
        assert site.read(f"theme/{path}") == path
    site.write(board)
    assert [path for path in site.files() if path.startswith("theme/")] == ["theme/style.css"]


def test_a_ranking_that_prints_the_round_is_told_each(site):
    game = Game(spec_of("points", 2, 1))
    for number in (1, 2):
        site.write(game.settle().board(), extending("ranking.html", "footer", "Shown: {{ progress.round }}"))
        assert f"Shown: {number}" in site.read("index.html")


def test_copies_of_our_templates_make_the_same_site_in_the_sandbox(site, other_site):
    theme = {f"templates/{path.name}": path.read_text() for path in TEMPLATES.iterdir()}
    check_theme(tree(theme))
    board = Game(spec_of("dome", 3, 3)).play(3).freeze().play(2).thaw().board()
    site.write(board, theme)
    other_site.write(board)
    # Templates that read `progress` are told the round.
    theirs = {path: text.replace(b'as-of">After round 5', b'as-of">Standings') for path, text in site.files().items()}
    assert [path for path, content in other_site.files().items() if theirs[path] != content] == ["pulse.html"]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"theme.toml": '\nlanguage = "de"'}, 'theme/theme.toml, line 2: only "en" and "fr"'),
        ({"theme.toml": "\n[colors]"}, "line 2: colors is not a setting. Did you mean colours?"),
        ({"theme.toml": '[colours]\nink = "#000"\naccent = "red;}"'}, "line 3: colours.accent should be a colour"),
        ({"theme.toml": "\n[resources.oxigen]"}, 'line 2: the contest has no resource "oxigen". Did you mean "oxygen"'),
        ({"theme.toml": '[resources."a{"]'}, 'line 1: the contest has no resource "a{". It has oxygen'),
        (
            {"theme.toml": "[resources.oxygen]\ncolor = 1"},
            "oxygen.color is not a setting. Did you mean colour?",
        ),
        ({"theme.toml": '[words]\nRankin = "x"'}, 'line 2: "Rankin" is no phrase of the site. Did you mean "Ranking"?'),
        ({"theme.toml": '[words]\n"#{n}" = "{m}"'}, "has nothing to fill {m} with"),
        ({"theme.toml": '[words]\n"{n} team" = "x"'}, 'Did you mean "{n} team|{n} teams"?'),
        ({"theme.toml": 'colours.background = "#fff"'}, "is not a setting. The colours are accent, header, paper"),
        ({"theme.toml": "language = fr"}, "theme/theme.toml: Invalid value (at line 1"),
        ({"style.css": b"\xff"}, "theme/style.css, line 1: this is not UTF-8"),
        ({"styles.css": ""}, 'Did you mean "style.css"?'),
        ({"base.html": ""}, "Move it to theme/templates/."),
        ({"logo.svg": "", "logo.png": ""}, "several logos"),
        ({"assets/my logo.png": ""}, "needs a plain address"),
        ({"templates/rankings.html": ""}, 'Did you mean "ranking.html"?'),
        ({"templates/_own.html": "\n{% if %}"}, "theme/templates/_own.html, line 2: Expected an expression"),
        ({"templates/base.html": '{% extends "base.html" %}'}, 'extend "builtin/NAME"'),
        (extending("team.html", "main", "{{ rows }}"), "theme/templates/team.html, line 3: 'rows' is undefined"),
        (extending("team.html", "main", "{% include '../theme.py' %}"), "line 3: there is no template ../theme.py"),
        (extending("team.html", "main", "{{ _.__func__.__globals__ }}"), "line 3: access to attribute '__func__'"),
        (extending("team.html", "main", "{{ levels.clear() }}"), "is unsafe"),
        (extending("team.html", "main", "{{ 'a' * 10 ** 10 }}"), "too large"),
    ],
)
def test_a_mistake_is_named_with_its_file_and_line(files, message):
    with pytest.raises(BadInput, match=re.escape(message)):
        check_theme(tree(files), ("oxygen", "energy"))


@pytest.mark.parametrize(
    "mistake",
    ["{{ 1 / 0 }}", "{% set r = range(99999) %}{% for a in r %}{% for b in r %}{% endfor %}{% endfor %}"],
)
def test_a_page_that_fails_in_the_theme_is_published_without_it(site, caplog, mistake):
    theme = extending("team.html", "footer", f"Ours{{% if row.place.id > 't2' %}}{mistake}{{% endif %}}")
    check_theme(tree(theme))
    site.write(Game(spec_of("dome", 5, 1)).board(), theme)
    assert ["Ours" in site.read(f"team/t{n}/index.html") for n in range(5)] == [True] * 3 + [False] * 2
    assert caplog.text.count("theme/templates/team.html, line 3") == 1


@pytest.mark.parametrize(("seconds", "spelled"), [(0.2, "0 s"), (59, "59 s"), (3600, "1 h"), (3900, "1 h 5 min")])
def test_a_length_of_time_is_never_blank(seconds, spelled):
    words = Words("en", {}, {})
    assert words.duration(seconds).split() == words.span(seconds).split() == spelled.split()


def test_every_phrase_has_its_french():
    def phrases(node):
        if isinstance(node, nodes.CondExpr):
            return phrases(node.expr1) | phrases(node.expr2)
        return {node.value} if isinstance(node, nodes.Const) else set()

    sources = [path.read_text() for folder in (TEMPLATES, SIGNED_IN) for path in folder.iterdir()]
    calls = [call for source in sources for call in Environment().parse(source).find_all(nodes.Call)]
    used = set().union(*(phrases(call.args[0]) for call in calls if getattr(call.node, "name", "") == "_"))
    indirect = {verdict.words for verdict in LISTED_VERDICTS.values()} | {
        "Oxygen",
        "Energy",
        "Water",
        "Wins, ties and losses",
    }
    indirect |= {"Sizes solved, for and against,", "Scores, for and against,"}
    assert len(used) > 100 and (used | indirect) - FRENCH.keys() == set()
    # What forms say of themselves, and what views name, is worded in Python.
    sources += [
        path.read_text() for name in ("gateway", "views") for path in (PROJECT / "pipeline" / name).rglob("*.py")
    ]
    for phrase, french in FRENCH.items():
        assert phrase in indirect or any(f'"{phrase}"' in source for source in sources)
        assert set(BLANK.findall(phrase)) == set(BLANK.findall(french))


def test_edits_show_while_serving_and_the_last_change_wins(tmp_path):
    folder = make_contest(tmp_path / "contest")
    with Server(folder) as server:
        style = server.state / "site/theme/style.css"
        for text in ("made{}", "edited{}"):
            write(folder, {"theme/style.css": text})
            until(lambda text=text: style.read_text() == text)
        write(folder, {"theme/theme.toml": "colour = 1"})
        until(lambda: "The edit to theme/ is not shown. theme/theme.toml, line 1" in server.log.read_text())
        server.ask("start")
        assert style.read_text() == "edited{}"
        shutil.rmtree(folder / "theme")
        until(lambda: style.read_text() == "")
        write(folder, {"theme/style.css": "again{}"})
        until(lambda: style.read_text() == "again{}")
        git(tmp_path, "clone", "--quiet", folder, "elsewhere")
        elsewhere = commit_all(write(tmp_path / "elsewhere", {"theme/style.css": "deployed{}"}))
        git(elsewhere, "push", server.state / "contest.git", "HEAD:main")
        server.ask("round")
        until(lambda: style.read_text() == "deployed{}")


def test_a_stored_version_whose_theme_names_an_unknown_resource_runs_on(tmp_path):
    folder = make_contest(tmp_path / "contest")
    commit_all(write(folder, {"theme/theme.toml": '[resources.oxygn]\nname = "Air"\n[colours]\nheader = "#2a0a3a"\n'}))
    # Earlier releases did not hold a theme against the contest's resources.
    lenient = "from pipeline.server import website; website.check_theme = lambda *_: None"
    earlier = sys.executable, "-c", f"{lenient}; from pipeline.cli.main import main; main()"
    with Server(folder, command=earlier) as server:
        server.ask("start")
    with Server(folder) as server:
        assert server.ask("round")["round"] == 1 and b"#2a0a3a" in server.public_files()["theme/style.css"]
        assert 'no resource "oxygn". Did you mean "oxygen"?' in server.deploy({"teams.csv": "name\nOtters"}, status=1)
