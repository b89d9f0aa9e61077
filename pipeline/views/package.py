"""What a CLICS package says of the contest, its tasks, its teams and their awards. It is made of the jury's board."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pipeline import wording
from pipeline.model.aliases import alias_id, without_telling_categories
from pipeline.model.board import Board
from pipeline.model.limits import MIB
from pipeline.model.records import Standing
from pipeline.model.spec import Team
from pipeline.model.task_facts import TaskFacts
from pipeline.rules.icpc import counts_solves
from pipeline.views import clics, feeds
from pipeline.views.firsts import Fix, can_be_first, fix_of
from pipeline.views.package_attempts import Submitted
from pipeline.views.package_times import Times

Json = dict[str, Any]
VERSION = "2026-01"
# The language of a submission that is in none.
NO_LANGUAGE = "unknown"
# The headings under which a teams file may name a team's school.
_ORGANISATION = ("organization", "organisation", "institution", "affiliation", "university", "school")
# The group of the teams that have a rank. No category's id begins with "_".
_RANKED = "_ranked"


def api(version: str) -> Json:
    provider = {"name": "gitdome", "version": version}
    return {"version": VERSION, "version_url": f"https://ccs-specs.icpc.io/{VERSION}/contest_api", "provider": provider}


def languages(extensions: Mapping[str, Sequence[str]]) -> list[Json]:
    """Takes each language's extensions, by its ICPC code."""
    return [
        {
            "id": clics.identifier(code),
            "name": code,
            "entry_point_required": False,
            "extensions": list(dict.fromkeys(each.removeprefix(".") for each in own)),
        }
        for code, own in extensions.items()
    ]


@dataclass(frozen=True)
class Package:
    """Gives the objects of a package, but for its submissions and judgements."""

    board: Board
    times: Times
    # By team: the columns of the teams file that we do not read, and its alias if the public may not know its name.
    columns: Mapping[str, Mapping[str, str]]
    aliases: Mapping[str, str]
    # By task: the properties that refer to its statement and attachments.
    files: Mapping[str, Json]

    def contest(self) -> Json:
        spec = self.board.spec
        found = {
            "id": clics.identifier(spec.title.lower().replace(" ", "-")),
            "name": spec.title,
            "formal_name": spec.title,
            "start_time": self.state()["started"],
            "duration": clics.exact_span(self.times.duration),
            "scoreboard_freeze_duration": clics.exact_span(self.times.freeze_duration),
            "scoreboard_type": "pass-fail" if counts_solves(spec) else "score",
        }
        if counts_solves(spec):
            found["penalty_time"] = clics.exact_span(spec.schedule.penalty_minutes * 60)
        if self._has_unranked:
            found["main_scoreboard_group_id"] = _RANKED
        return found

    def state(self) -> Json:
        return clics.state(self.times.stages, self.board.spec.timezone)

    def scoreboard(self) -> Json:
        return {
            "time": clics.instant(self.times.latest, self.board.spec.timezone),
            "contest_time": clics.exact_span(self.times.latest_elapsed),
            "state": self.state(),
            "rows": feeds.clics_rows(self.board, clics.exact_span),
        }

    def problems(self, facts: Mapping[str, TaskFacts]) -> Iterator[Json]:
        letters = wording.letters()
        for ordinal, challenge in enumerate(self.board.spec.challenges, 1):
            own = facts[challenge.name]
            found = {
                "id": clics.identifier(challenge.name),
                "label": challenge.label or next(letters),
                "name": challenge.title or challenge.name,
                "ordinal": ordinal,
                "rgb": challenge.colour or None,
                "time_limit": own.seconds and round(own.seconds, 3),
                "memory_limit": own.memory // MIB,
                "output_limit": own.output // MIB,
                "code_limit": own.source // 1024,
                "test_data_count": own.tests,
                "max_score": None if counts_solves(self.board.spec) else float(challenge.points),
            }
            yield {key: value for key, value in found.items() if value is not None} | self.files.get(challenge.name, {})

    def groups(self) -> list[Json]:
        found = [{"id": clics.identifier(name), "name": name, "type": "category"} for name in self._categories]
        return [*found, {"id": _RANKED, "name": "Ranked teams"}] if self._has_unranked else found

    def organizations(self) -> list[Json]:
        names = dict.fromkeys(filter(None, map(self._organisation, self.board.spec.teams)))
        return [{"id": clics.identifier(name), "name": name} for name in names]

    def teams(self) -> Iterator[Json]:
        for team in self._teams:
            standing, alias = self._standings[team.id], self.aliases.get(team.id)
            # The Resolver shows a hidden team again if it is asked for that team's group.
            groups = [clics.identifier(team.category)] if team.category and not standing.is_disqualified else []
            if standing.rank and self._has_unranked:
                groups.append(_RANKED)
            organisation = self._organisation(team)
            yield {
                "id": team.id,
                "label": alias_id(alias) if alias else team.id,
                "name": team.name,
                "display_name": alias or team.name,
                "organization_id": clics.identifier(organisation) if organisation else None,
                "group_ids": groups,
                # The specification goes by the main scoreboard's group, and the Resolver by this.
                "hidden": not standing.rank,
            }

    def awards(self, submitted: Sequence[Submitted]) -> Iterator[Json]:
        """Yields the awards that follow from the standings. Medals are the jury's to give."""
        spec = self.board.spec
        yield {"id": "winner", "citation": "Winner", "team_ids": self._leaders(spec.teams)}
        for name in self._categories:
            if leaders := self._leaders([team for team in self._teams if team.category == name]):
                award = clics.identifier(name, "group-winner-")
                yield {"id": award, "citation": f"Winner of {name}", "team_ids": leaders}
        first = self._first_to_solve(submitted)
        for challenge in spec.challenges:
            yield {
                "id": clics.identifier(challenge.name, "first-to-solve-"),
                "citation": f"First to solve {challenge.title or challenge.name}",
                "team_ids": first.get(challenge.name, []),
            }

    def _leaders(self, teams: Sequence[Team]) -> list[str]:
        ranks = {team.id: rank for team in teams if (own := self._standings[team.id]).score and (rank := own.rank)}
        best = min(ranks.values(), default=None)
        return [team for team, rank in ranks.items() if rank == best]

    def _first_to_solve(self, submitted: Sequence[Submitted]) -> dict[str, list[str]]:
        """Returns by task the team that solved it first, or none while an earlier attempt is pending."""
        board = self.board
        found: dict[str, list[str]] = {}
        challenges = {challenge.name: challenge for challenge in board.spec.challenges}
        for push, name, judgement_type, _ in submitted:
            if name not in found and can_be_first(self._standings[push.team]):
                history = board.history.get((push.team, name), ())
                if not judgement_type:
                    found[name] = []
                elif fix_of(board.spec, challenges[name], history, board.proofs) == Fix(receipt=push.number):
                    found[name] = [push.team]
        return found

    def _organisation(self, team: Team) -> str:
        if team.id in self.aliases:
            return ""  # It would tell who is behind the alias.
        cells = {heading.casefold(): " ".join(cell.split()) for heading, cell in self.columns.get(team.id, {}).items()}
        return next(filter(None, map(cells.get, _ORGANISATION)), "")

    @cached_property
    def _teams(self) -> Sequence[Team]:
        return without_telling_categories(self.board.spec.teams) if self.aliases else self.board.spec.teams

    @cached_property
    def _standings(self) -> Mapping[str, Standing]:
        return {standing.team: standing for standing in self.board.standings}

    @cached_property
    def _has_unranked(self) -> bool:
        return not all(standing.rank for standing in self.board.standings)

    @cached_property
    def _categories(self) -> list[str]:
        return sorted({team.category for team in self._teams if team.category})
