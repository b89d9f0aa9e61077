"""A reader of CLICS 2026-01 packages that shares no code with the product. It checks the format and ranks teams."""

import json
import re
import zipfile
from collections import defaultdict
from datetime import datetime

_ID = r"(?![.-])[A-Za-z0-9_.-]{1,36}(?<!\.)"
# Milliseconds are in all times or in none, and ours have them.
_TIME = r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}[+-]\d\d:\d\d"
_SPAN = r"(0|[1-9]\d*):[0-5]\d:[0-5]\d\.\d{3}"
_REQUIRED = {
    "contest": "id name duration scoreboard_type",
    "state": "started frozen ended thawed finalized end_of_updates",
    "judgement-types": "id name solved penalty",
    "languages": "id name entry_point_required extensions",
    "problems": "id label name ordinal test_data_count",
    "groups": "id name",
    "organizations": "id name",
    "teams": "id name label group_ids",
    "submissions": "id language_id problem_id team_id time contest_time entry_point files",
    "judgements": "id submission_id judgement_type_id start_time start_contest_time end_time end_contest_time",
    "awards": "id citation team_ids",
}
_SINGLE = ("contest", "state")


def seconds(span):
    hours, minutes, rest = span.split(":")
    return round(int(hours) * 3600 + int(minutes) * 60 + float(rest), 3)


class Feed:
    """What a package's event feed comes to. Making one checks the feed, and that the other files say the same."""

    def __init__(self, folder):
        self.folder, self.objects = folder, defaultdict(dict)
        for line in (folder / "event-feed.ndjson").read_bytes().splitlines():
            assert not self.objects["state"].get(None, {}).get("end_of_updates"), "That must be the last event."
            self._take(**json.loads(line))
        self.contest, self.state = (self.objects[name][None] for name in _SINGLE)
        self._check_state()
        for name in _REQUIRED:
            objects = list(self.objects[name].values())
            assert self.file(name) == (objects[0] if name in _SINGLE else objects)
        assert (self.file("api")["version"], self.file("scoreboard")["state"]) == ("2026-01", self.state)

    def file(self, name):
        return json.loads((self.folder / f"{name}.json").read_bytes())

    def source(self, submission):
        [reference] = self.objects["submissions"][submission]["files"]
        with zipfile.ZipFile(self.folder / "submissions" / submission / reference["filename"]) as archive:
            return {name: archive.read(name).decode() for name in archive.namelist()}

    def verdicts(self, team):
        """Returns the judgement type of each of a team's submissions, oldest first, or None for a pending one."""
        types = {each["submission_id"]: each["judgement_type_id"] for each in self.objects["judgements"].values()}
        return [types.get(each["id"]) for each in self.objects["submissions"].values() if each["team_id"] == team]

    def ranking(self, is_frozen=False):
        """By team of the main scoreboard: its rank, its solves or points, and its penalty in minutes."""
        end = seconds(self.contest["duration"])
        if is_frozen:
            end = round(end - seconds(self.contest["scoreboard_freeze_duration"]), 3)
        main = self.contest.get("main_scoreboard_group_id")
        teams = [team for team, data in self.objects["teams"].items() if not main or main in data["group_ids"]]
        assert teams == [team for team, data in self.objects["teams"].items() if not data["hidden"]]
        judged = {team: defaultdict(list) for team in teams}
        for judgement in self.objects["judgements"].values():
            submission = self.objects["submissions"][judgement["submission_id"]]
            if (time := seconds(submission["contest_time"])) < end and submission["team_id"] in judged:
                judged[submission["team_id"]][submission["problem_id"]].append((time, judgement))
        merit = self._by_solves if self.contest["scoreboard_type"] == "pass-fail" else self._by_points
        merits = {team: merit(own.values()) for team, own in judged.items()}
        return {
            team: (1 + sum(each < own for each in merits.values()), -own[0], own[1]) for team, own in merits.items()
        }

    def _by_solves(self, problems):
        solves = []
        for judgements in problems:
            wrong = 0
            for time, judgement in sorted(judgements, key=lambda each: each[0]):
                kind = self.objects["judgement-types"][judgement["judgement_type_id"]]
                if kind["solved"]:
                    solves.append((time // 60, wrong * seconds(self.contest["penalty_time"]) / 60))
                    break
                wrong += kind["penalty"]
        return -len(solves), sum(map(sum, solves)), max((minute for minute, _ in solves), default=0)

    def _by_points(self, problems):
        solving = {code for code, kind in self.objects["judgement-types"].items() if kind["solved"]}
        scores = ([each["score"] for _, each in own if each["judgement_type_id"] in solving] for own in problems)
        return -sum(max(each, default=0) for each in scores), 0

    def _take(self, type, id, data):
        assert set(_REQUIRED[type].split()) <= set(data)
        assert id == (None if type in _SINGLE else data["id"])
        assert type in _SINGLE or id not in self.objects[type], "Two objects have one id."
        for key, value in data.items():
            if value is None:
                continue
            if key == "id":
                assert re.fullmatch(_ID, value)
            elif key.endswith(("contest_time", "duration", "penalty_time")):
                assert re.fullmatch(_SPAN, value)
            elif key.endswith("time") or type == "state":
                assert re.fullmatch(_TIME, value)
            elif (found := re.fullmatch(r"(\w+)_id(s?)", key)) and type != "contest":
                # What an object refers to must come before it.
                assert set(value if found[2] else [value]) <= self.objects[f"{found[1].replace('_', '-')}s"].keys()
        self.objects[type][id] = data

    def _check_state(self):
        assert self.state["started"] == self.contest["start_time"]
        for order in ("started frozen ended thawed end_of_updates", "ended finalized end_of_updates"):
            times = [datetime.fromisoformat(self.state[name]) for name in order.split() if self.state[name]]
            assert times == sorted(set(times))
        assert ("penalty_time" in self.contest) == (self.contest["scoreboard_type"] == "pass-fail")
