"""The jury's commands, which talk to a running server."""

from typing import Annotated

import typer
from typer import Argument, Context, Option

from pipeline.cli import jury
from pipeline.cli.commands.options import Json
from pipeline.model.errors import BadInput

app = typer.Typer()
Team = Annotated[str, Argument(metavar="TEAM", help="An id or a name.")]
OneTeam = Annotated[str | None, Option("--team", metavar="TEAM", help="Only this team.")]
OneChallenge = Annotated[str | None, Option("--challenge", metavar="NAME", help="Only this challenge.")]
Reason = Annotated[str, Option(metavar="TEXT", help="For the team and the log.")]


@app.command()
def credentials(
    context: Context,
    teams: Annotated[list[str] | None, Argument(metavar="TEAM")] = None,
    slips: Annotated[bool, Option("--slips", help="Print a web page of slips to cut out.")] = False,
    csv: Annotated[bool, Option("--csv", help="Print CSV for a mail merge, with the roster's columns.")] = False,
    for_jury: Annotated[bool, Option("--jury", help="The jury's own, for the contest repository.")] = False,
    worker: Annotated[bool, Option("--worker", help="Print the file that `dome worker` needs.")] = False,
    reset: Annotated[bool, Option("--reset", help="Give them new tokens first. The old ones stop working.")] = False,
    as_json: Json = False,
) -> None:
    """Print each team's address for `git clone`, with its token."""
    from pipeline.cli import credentials

    if len(forms := [form for form, wanted in (("slips", slips), ("csv", csv), ("json", as_json)) if wanted]) > 1:
        raise BadInput("Choose one of --slips, --csv and --json.")
    if worker and (teams or for_jury or forms):
        raise BadInput("--worker prints one file for all workers, and goes only with --reset.")
    if worker:
        credentials.print_worker_file(context.obj, reset)
    else:
        credentials.run(context.obj, teams or [], for_jury, reset, forms[0] if forms else "table")


@app.command()
def signup(
    context: Context,
    teams: Annotated[list[str] | None, Argument(metavar="TEAM")] = None,
    approve: Annotated[bool, Option("--approve", help="Let these teams in, or back in.")] = False,
    remove: Annotated[bool, Option("--remove", help="Take these teams out. What they have is kept.")] = False,
    reason: Annotated[str, Option(metavar="TEXT", help="With --remove, for the log.")] = "",
    new_code: Annotated[bool, Option("--new-code", help="Make a new invitation code. The old one stops.")] = False,
    as_json: Json = False,
) -> None:
    """Show the invitation code and who has signed up, or approve or remove teams."""
    if approve + remove + new_code > 1 or bool(teams) != (approve or remove) or (reason and not remove):
        raise BadInput("Give one of --approve TEAM, --remove TEAM and --new-code, or none. --reason is for --remove.")
    if approve:
        jury.act(context.obj, "approve_teams", as_json, teams=teams)
    elif remove:
        jury.act(context.obj, "remove_teams", as_json, teams=teams, reason=reason)
    else:
        jury.signup(context.obj, new_code, as_json)


@app.command()
def start(context: Context, as_json: Json = False) -> None:
    """Hand out the challenges and start the clock."""
    jury.start(context.obj, as_json)


@app.command("round")
def close_round(context: Context, as_json: Json = False) -> None:
    """Close the current round now, and wait until it is published."""
    jury.act(context.obj, "round", as_json)


@app.command()
def end(context: Context, as_json: Json = False) -> None:
    """End a contest that has a duration now, for good."""
    jury.act(context.obj, "end", as_json)


@app.command()
def pause(
    context: Context, message: Annotated[str, Argument(help="For the site and pushes.")] = "", as_json: Json = False
) -> None:
    """Stop the clock. Pushes still count."""
    jury.act(context.obj, "pause", as_json, message=message)


@app.command()
def resume(context: Context, as_json: Json = False) -> None:
    """Let the clock run again."""
    jury.act(context.obj, "resume", as_json)


@app.command()
def extend(
    context: Context,
    duration: Annotated[str, Argument(help="In all, such as 10m. It replaces an earlier extension.")],
    team: Annotated[str | None, Option("--team", metavar="TEAM", help="Move this team's due dates.")] = None,
    challenge: OneChallenge = None,
    as_json: Json = False,
) -> None:
    """Make the open round or a timed contest longer, or give one team longer."""
    jury.extend(context.obj, duration, team, challenge, as_json)


@app.command()
def freeze(context: Context, as_json: Json = False) -> None:
    """Keep the results from now on off the public board."""
    jury.act(context.obj, "freeze", as_json)


@app.command()
def thaw(context: Context, as_json: Json = False) -> None:
    """Show what the freeze has hidden."""
    jury.thaw(context.obj, as_json)


@app.command()
def status(context: Context, as_json: Json = False) -> None:
    """Show the clock, the backlog, judge errors, questions and the standings."""
    jury.status(context.obj, as_json)


@app.command()
def log(context: Context, team: OneTeam = None, as_json: Json = False) -> None:
    """Show the audit trail. For one team, with its pushes."""
    jury.log(context.obj, team, as_json)


@app.command()
def announce(context: Context, text: str, as_json: Json = False) -> None:
    """Tell all teams, on the site and in their next push."""
    jury.act(context.obj, "announce", as_json, text=text)


@app.command()
def answer(
    context: Context,
    number: int,
    text: str,
    to_all: Annotated[bool, Option("--all", help="Announce the question and its answer.")] = False,
    as_json: Json = False,
) -> None:
    """Answer a team's question."""
    jury.act(context.obj, "answer", as_json, number=number, text=text, to_all=to_all)


@app.command()
def grant(
    context: Context,
    team: Team,
    amounts: Annotated[list[str], Argument(metavar="NAME=AMOUNT", help="Such as oxygen=200 points=-5 CHALLENGE=3.")],
    reason: Reason,
    as_json: Json = False,
) -> None:
    """Give a team resources or points, also in one challenge, or take some away."""
    jury.grant(context.obj, team, amounts, reason, as_json)


@app.command()
def overrule(
    context: Context,
    submission: Annotated[str, Argument(metavar="ID", help="As `dome submissions` lists it, such as 12-cake.")],
    verdict: Annotated[str | None, Option("--verdict", metavar="VERDICT", help="Such as accepted.")] = None,
    ignore: Annotated[bool, Option("--ignore", help="Count as if it had not been pushed.")] = False,
    undo: Annotated[bool, Option("--undo", help="Count it as it was judged.")] = False,
    reason: Reason = "",
    as_json: Json = False,
) -> None:
    """Set the verdict of a submission, or ignore it."""
    decision = {"verdict": verdict, "ignore": ignore, "undo": undo}
    jury.act(context.obj, "overrule", as_json, submission=submission, reason=reason, **decision)


@app.command()
def disqualify(
    context: Context,
    team: Team,
    reason: Reason = "The jury has decided so.",
    undo: Annotated[bool, Option("--undo", help="Reinstate it, with all that it has earned.")] = False,
    as_json: Json = False,
) -> None:
    """Take away a team's rank."""
    jury.act(context.obj, "disqualify", as_json, team=team, reason=reason, undo=undo)


@app.command()
def rejudge(
    context: Context,
    challenge: OneChallenge = None,
    team: OneTeam = None,
    rounds: Annotated[str | None, Option(metavar="A-B", help="Only these, such as 7, 3-7 or 3-.")] = None,
    apply: Annotated[bool, Option("--apply", help="Make the last preview take effect.")] = False,
    drop: Annotated[bool, Option("--drop", help="Forget the last preview.")] = False,
    as_json: Json = False,
) -> None:
    """Preview what judging again would change, and then apply or drop that."""
    if apply + drop + bool(challenge or team or rounds) != 1:
        raise BadInput("First preview, such as with --challenge or --team. Then give --apply or --drop, by itself.")
    if apply or drop:
        jury.decide_rejudge(context.obj, apply, as_json)
    else:
        jury.preview_rejudge(context.obj, challenge, team, rounds, as_json)
