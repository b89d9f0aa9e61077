"""The files at the top of each team's repository."""

from collections.abc import Mapping

from pipeline import wording
from pipeline.model.deployments import CheckResult
from pipeline.model.files import File, Tree
from pipeline.model.spec import Challenge, ContestSpec, Schedule
from pipeline.model.team_clones import FOLDERS
from pipeline.parsing.limits import PushLimits
from pipeline.views import at_home
from pipeline.views.meanings import in_markdown
from pipeline.views.submit_script import SCRIPT, submit_script
from pipeline.views.updates import FINISH, MERGE

_ATTRIBUTES = "# Windows line ends break scripts, so text is kept with LF everywhere.\n* text=auto eol=lf\n"
_FIRST_PUSH = """\
## New to git?

1. Install git. On Windows, get Git for Windows from git-scm.com, accept its defaults, and open **Git Bash** from the
   Start menu. Type all of the commands there. Shift+Insert pastes.
2. Say who you are, once:

       git config --global user.name "Your name"
       git config --global user.email "you@example.org"

3. Copy this repository to your computer, with the address that the organisers gave you, and go into it:

       git clone ADDRESS contest
       cd contest

   If it asks whether you trust the host, compare the fingerprint with the one that you were given, and type `yes`.
   If it asks for a password, paste your token. Nothing shows while you do.
4. {last_steps}

If git opens an editor that you cannot leave, press Esc, type `:wq` and press Enter. `git status` says where you are.

To ask the jury a question, with a new number each time:

    git tag -m "Your question" ask-1
    git push origin ask-1

Answers and announcements are printed by your next push.
"""
_EDIT = """\
Edit the files with any editor. On Windows, `explorer .` opens the folder. Save as UTF-8, and check that the editor
   has not added `.txt` to a name.
5. Type what is shown under "To hand in your work"."""
_WELCOME = """\
# The contest has not started

When it does, this brings you the challenges:

    git pull --no-rebase --no-edit

To check your credentials meanwhile:

    git push origin HEAD:try

"""
_NONE_OPEN = f"None is open yet. Once one is, this brings it to you:\n\n    {MERGE}"
_ALL_AT_ONCE = """\
    git add -A
    git commit -m "Say what you changed"
    git push origin HEAD:main

`git push origin HEAD:try` runs the public checks, and never counts.

If git says that your push is rejected because a teammate pushed first, run `git pull --no-rebase`
and push again."""
_ONE_AT_A_TIME = """\
    sh {script} {example}

That submits one challenge, whatever state the others are in. Give {naming}.
Run it at the top of the repository. It takes in what your teammates have submitted, commits that folder alone, and
pushes to `main`.

This runs the samples or public checks, and never counts:

    sh {script} --try {example}

You may use git by hand, but **a push to `main` is an attempt at every task that its commits change**, finished or not.
So commit only the folder that you mean to submit."""
_IN_ROUNDS = """\
The push prints its verdicts, and the round that it counts for. A push counts if it reaches `main` before
the round's deadline, by the server's clock. There are {rounds} of {length}."""
_IN_TIME = """\
The push prints its verdicts, and the time that is left. A push counts if it reaches `main` before the end, by the
server's clock. The contest lasts {length}."""
_README = """\
# {title}

{folders}

{challenges}

{meanings}## To hand in your work

{handing_in}

{timing}

When the organisers fix or add a challenge, your push says so. {before_update}

    {merge}

Where you both changed the same part of a file, git stops at a conflict, and your push names those files beforehand. In
each, keep what is right of both sides, and delete the lines with `<<<<<<<`, `=======` and `>>>>>>>`. Then, naming
each of those files:

    {finish}

{first_push}
{at_home}## Limits

A file may be {file_size}. A commit may hold {files} files and folders, {tree_size} in all and {depth} levels
deep. You may push {per_minute} times a minute, and {upload_size} at a time.
"""


def welcome() -> Tree:
    return _top(_WELCOME + _FIRST_PUSH.format(last_steps="Check your credentials, as above. Change no file yet."))


def starter(spec: ContestSpec, proved: Mapping[str, CheckResult], limits: PushLimits) -> Tree:
    guides = {each.name: guide for each in spec.challenges if (guide := proved[each.name].guide)}
    rows = [_row(challenge, proved[challenge.name], spec.timezone) for challenge in spec.challenges]
    if any(challenge.due for challenge in spec.challenges):
        rows += [
            "",
            "An extension or an outage of the server moves a due date. Your team's page has the one that holds.",
        ]
    sizes = {name: wording.size(value) for name, value in limits if name.endswith("_size")}
    has_tasks = any(challenge.policy for challenge in spec.challenges)
    script = Tree({SCRIPT: submit_script(spec.challenges)} if has_tasks else {})
    return (
        script
        | at_home.files(guides)
        | _top(
            _README.format(
                title=spec.title,
                merge=MERGE,
                finish=FINISH,
                folders=FOLDERS,
                at_home=at_home.section(guides),
                first_push=_FIRST_PUSH.format(last_steps=_EDIT),
                challenges="\n".join(rows) or _NONE_OPEN,
                meanings=in_markdown(spec),
                handing_in=_one_at_a_time(spec.challenges[0]) if has_tasks else _ALL_AT_ONCE,
                timing=_timing(spec.schedule),
                before_update="This brings you the update:"
                if has_tasks
                else "Commit your work, and this brings you the update:",
                **dict(limits) | sizes,
            )
        )
    )


def _row(challenge: Challenge, proved: CheckResult, zone: str) -> str:
    label = f"**{challenge.label}** " if challenge.label else ""
    about = (challenge.description or challenge.title).rstrip(".")
    versions = proved.guide and proved.guide.judged_with
    judged = f" [Judged with {versions}](#on-your-own-computer)." if versions else ""
    return f"- {label}`{challenge.name}/`: {about}.{_due(challenge, zone)}{judged} {proved.brief}"


def _one_at_a_time(example: Challenge) -> str:
    naming = "its label or the name of its folder" if example.label else "the name of its folder"
    return _ONE_AT_A_TIME.format(script=SCRIPT, example=example.label or example.name, naming=naming)


def _timing(schedule: Schedule) -> str:
    text = _IN_TIME.format(length=wording.span(schedule.length))
    if schedule.speaks_of_rounds:
        text = _IN_ROUNDS.format(
            rounds=wording.count(schedule.rounds, "round"), length=wording.duration(schedule.round_length)
        )
    return (
        f"{text} The public board is frozen for the last {wording.span(schedule.freeze)}." if schedule.freeze else text
    )


def _due(challenge: Challenge, zone: str) -> str:
    if not challenge.due:
        return ""
    late = f"earns {wording.number(challenge.late_factor * 100)}%" if challenge.late_factor else "does not count"
    return f" Due {wording.moment(challenge.due, zone)}; a later push {late}."


def _top(readme: str) -> Tree:
    return Tree({"README.md": File.of(readme.encode()), ".gitattributes": File.of(_ATTRIBUTES.encode())})
