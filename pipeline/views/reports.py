"""The jury's reports as text, for a terminal. It imports little, so that commands start fast."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from pipeline import wording

Report = Mapping[str, Any]
DEPLOY = "To deploy what is committed, run: git push .dome/contest.git HEAD:main"
UNDEPLOYED = f"HEAD has commits that the server does not run. {DEPLOY}"


def clock(report: Report) -> str:
    if report["phase"] == "waiting" and report["due"]:
        lines = [f"Starts at {report['due']}, in {wording.duration(report['due_in'])}."]
    else:
        lines = _in_rounds(report) if report["speaks_of_rounds"] else [_in_time(report)]
    if report["phase"] == "over" and report["pending"]:
        pending = wording.count(report["pending"], "attempt")
        lines.append(f"The standings are not final: {pending} pending. Deploy a fix, and each is judged and counted.")
    if report["paused"]:
        lines.append(f"PAUSED until `dome resume`. {report['message']}".strip())
    if report["frozen_after"] is not None:
        since = f" after round {report['frozen_after']}," if report["speaks_of_rounds"] else ""
        lines.append(f"The board is frozen{since} until `dome thaw`.")
    elif report["freezes"]:
        lines.append(f"The board freezes at {report['freezes']}.")
    errors = [f"Grading {name} failed in part: {why}" for name, why in report["judge_errors"].items()]
    return "\n".join([" ".join(lines), *errors, *report["faults"]])


def _in_rounds(report: Report) -> list[str]:
    if report["phase"] == "waiting":
        return ["Not started. `dome start` hands out the challenges and opens round 1."]
    if report["phase"] == "over":
        return [f"Round {report['round']} is published, and the contest is over."]
    lines = [f"Round {report['round']} of {report['rounds']} is published."] if report["round"] else []
    if report["due"]:
        lines.append(f"Round {report['open_round']} {_countdown(report, 'closes')}.")
    return lines or ["The last round is being graded."]


def _in_time(report: Report) -> str:
    if report["phase"] == "waiting":
        return "Not started. `dome start` hands out the challenges and starts the clock."
    if report["phase"] == "over":
        return "The contest is over."
    return f"The contest {_countdown(report, 'ends')}." if report["due"] else "The last attempts are being judged."


def _countdown(report: Report, verb: str) -> str:
    left = wording.duration(report["due_in"])
    when = f"has {left} to go" if report["paused"] else f"{verb} at {report['due']}, in {left}"
    return f"{when}, with an extension of {wording.duration(added)} in all" if (added := report["extension"]) else when


def status(report: Report) -> Iterator[str]:
    yield f"{report['title']} (version {report['version'][:7]})"
    yield from clock(report).split("\n")
    yield f"{wording.count(report['backlog'], 'job')} waiting or running."
    if len(machines := report["executors"]) > 1 or machines[0]["note"]:
        yield from wording.table([(m["name"], f"{m['busy']} of {m['slots']} busy", m["note"]) for m in machines], 2)
    errors = [(e["team"], e["challenge"], e["where"], wording.clip(e["reason"])) for e in report["not_judged"]]
    questions = [(q["number"], _asker(q), q["time"], q["text"]) for q in report["questions"]]
    yield from _section("Due dates:", map(_due_date, report["due_dates"]))
    yield from _section("Hidden tests:", ((row["challenge"], row["text"]) for row in report["feedback"]))
    yield from _section("Judge errors. A deployed fix reaches pending attempts, and `dome rejudge` the rest:", errors)
    yield from _section("Questions, for `dome answer NUMBER TEXT`:", questions)
    if report["phase"] != "waiting" and (idle := report["never_pushed"]):
        yield from ("", f"Never pushed ({len(idle)}): {wording.some(idle, 50)}.")
    if waiting := report["awaiting_approval"]:
        yield from ("", f"Waiting for `dome signup --approve TEAM` ({len(waiting)}): {wording.some(waiting, 50)}.")
    if not report["teams"]:
        yield from ("", "No team is in the contest yet.")
        return
    resources = [name.capitalize() for name in report["teams"][0]["resources"]]
    figures = ("score", "penalty", "pushes") if report["has_penalties"] else ("score", "pushes")
    names = _distinct_names(report["teams"])
    rows = [
        (t["rank"] or "-", names[t["id"]], *t["resources"].values(), *(t[key] for key in figures), _fate(t))
        for t in report["teams"]
    ]
    yield from ("", *wording.table([("Rank", "Team", *resources, *map(str.capitalize, figures), ""), *rows]))


def signup(report: Report) -> Iterator[str]:
    teams = report["teams"]
    present = sum(each["status"] != "removed" for each in teams)
    yield report["why_not_open"] or f"Teams sign up at {report['url']} ({present} of {report['max_teams']} so far)."
    if report["code"]:
        yield f"Invitation code: {report['code']}"
    if report["guests"]:
        yield f"{report['guests']} To rank such teams, set late_guests = false under [signup] before they come."
    yield from _section("Signed up:", ((each["id"], each["status"], each["time"], each["name"]) for each in teams))


def log(rows: Sequence[Report]) -> list[str]:
    return wording.table_of_messages((row["time"], row["type"], row["text"]) for row in rows) or [
        "Nothing has happened yet."
    ]


def rejudge(report: Report) -> Iterator[str]:
    first, last = report["rounds"]
    rounds = f"Round {first}" if first == last else f"Rounds {first} to {last}"
    scope = rounds if report["speaks_of_rounds"] else "A rejudge"
    yield f"{scope} of {wording.some(report['challenges'], 20)}."
    if verdicts := report["verdicts"]:
        rows = [(each["team"], each["challenge"], _where(each), each["from"], each["to"]) for each in verdicts]
        yield from ("", *wording.table([("Team", "Challenge", "", "Was", "Becomes"), *rows]))
    if standings := report["standings"]:
        yield ""
        yield from wording.table((each["team"], ", ".join(_moves(each["from"], each["to"]))) for each in standings)
    yield from ("", *report["judge_errors"].values())
    yield f"It changes {changes(report)}."


def changes(report: Report) -> str:
    """Returns how much a rejudge changes, such as "2 verdicts and 1 standing"."""
    verdicts, standings = len(report["verdicts"]), len(report["standings"])
    return f"{wording.count(verdicts, 'verdict')} and {wording.count(standings, 'standing')}"


def _section(heading: str, rows: Iterable[Sequence[object]]) -> list[str]:
    lines = wording.table_of_messages(rows, 2)
    return ["", heading, *lines] if lines else []


def _distinct_names(teams: Sequence[Report]) -> dict[str, str]:
    """Returns each team's name by its id, and adds the id to a name that several teams share."""
    uses = Counter(team["name"] for team in teams)
    return {t["id"]: f"{t['name']} ({t['id']})" if uses[t["name"]] > 1 else t["name"] for t in teams}


def _asker(question: Report) -> str:
    return f"{question['name']} ({question['team']})"


def _due_date(row: Report) -> tuple[str, ...]:
    return row["challenge"], row["team"] or "all teams", row["due"], "moved by an outage" if row["moved"] else ""


def _fate(team: Report) -> str:
    return "disqualified" if team["disqualified"] else "" if team["alive"] else "dead"


def _where(change: Report) -> str:
    return f"receipt {change['receipt']}" if "receipt" in change else wording.rounds(*change["rounds"])


def _moves(was: Report, now: Report) -> Iterator[str]:
    for key in now:
        if was.get(key) != now[key] and key == "died":
            yield f"dies in round {now[key]}" if now[key] else f"lives, where it died in round {was[key]}"
        elif was.get(key) != now[key]:
            yield f"{key} {was.get(key)} -> {now[key]}"
