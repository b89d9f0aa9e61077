"""The manual's commands, settings and links."""

import os
import re
import shlex
from pathlib import Path

import pytest
import typer

from pipeline.cli.commands import app
from pipeline.contest.config import read_config
from tests.support.commands import DOME, dome, git, run
from tests.support.contests import commit_all, write
from tests.support.ordinary_user import PROJECT
from tests.support.servers import Server

PAGES = [PROJECT / "README.md", PROJECT / "challenges/README.md", *sorted(PROJECT.glob("docs/*.md"))]
COMMANDS = typer.main.get_command(app).commands


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (PROJECT / page).read_text(), re.M | re.S)


def follow(folder, block):
    """Types a block's lines in one shell."""
    path = f"{Path(DOME[0]).parent}:{os.environ['PATH']}"
    return run("bash", "-ec", block.replace("~", str(folder)), cwd=folder, env={"PATH": path})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_command_option_and_link_exists(page):
    text = page.read_text()
    for command, rest in re.findall(r"(?:^|`|\$ |/|&& )dome (?:-C \S+ )?([a-z]+)([^`'#\n]*)", text, re.M):
        assert command in COMMANDS
        known = {name for option in COMMANDS[command].params for name in option.opts}
        assert set(re.findall(r"(?<![\w-])--[a-z_-]+", rest)) <= known, f"dome {command}{rest}"
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", re.sub(r"`[^`\n]*\]\([^`]*`", "", text)):
        target = page.parent / path if path else page
        assert target.exists()
        headings = re.findall(r"^#+ (.*)", target.read_text(), re.M) if anchor else []
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]


def test_the_readme_lists_every_page():
    table = (PROJECT / "README.md").read_text().partition("| Reader | Pages |")[2]
    assert [page.name for page in PROJECT.glob("docs/*.md") if f"(docs/{page.name})" not in table] == []


def test_the_manual_names_every_command_and_option():
    text = "".join(page.read_text() for page in PAGES)
    shown = [each for command in COMMANDS.values() for each in command.params if not each.hidden]
    options = {name for each in shown for name in each.opts if name[0] == "-"}
    assert [name for name in (*COMMANDS, *options) if not re.search(rf"[`\[ ]{name}\b|`{name[2:]}`", text)] == []


def test_the_settings_that_are_shown_as_defaults_are_those():
    shown = read_config(blocks("docs/configuration.md", "toml")[0].encode())
    assert shown.model_copy(update={"resources": {}}) == read_config(b'title = "Dome 2027"')


def test_an_author_can_follow_the_page_on_battles_in_a_contest(tmp_path):
    run(*DOME, "init", tmp_path)
    shortened = blocks("docs/battles.md", "sh")[0].strip() + " --iter_cap 5"
    assert re.search(r"^strong +[0-9.]+ ", follow(tmp_path, shortened), re.M)


def test_an_organiser_and_a_team_can_follow_their_pages(tmp_path):
    [deploying] = blocks("docs/running.md", "sh")
    folder = tmp_path / "spring"
    dome(tmp_path, "init", folder)
    dome(folder, "new", "debug", "readings")
    with Server(folder) as server:
        server.ask("start")
        first, merging, asking = blocks("docs/teams.md", "sh")
        fix = f"cp {shlex.quote(str(folder))}/challenges/readings/PRIVATE/src/* readings/src\ngit add"
        typed = first.replace("ADDRESS", server.clone_url("otters")).replace("git add", fix)
        assert "  ok    readings" in follow(tmp_path, typed)
        commit_all(write(folder, {"challenges/readings/PUBLIC/README.md": "Clearer\n"}))
        assert "Deployed" in follow(folder, deploying)
        assert "The jury has your question 1." in follow(tmp_path / "contest", merging + asking)
        assert git(tmp_path / "contest", "show", "HEAD:readings/README.md") == "Clearer"
        assert "Restored" in follow(folder, blocks("docs/afterwards.md", "sh")[1])
