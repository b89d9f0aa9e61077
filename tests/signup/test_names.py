"""Names that look alike, and the table [signup]."""

import pytest

from pipeline.contest.config import read_config
from pipeline.contest.lookalikes import looks
from pipeline.model.errors import BadInput
from pipeline.model.records import Clock

ALIKE = [
    ("Otters", "OTTERS"),
    ("Otters", "0tters"),
    ("Otters", "\N{CYRILLIC CAPITAL LETTER O}tt\N{CYRILLIC SMALL LETTER IE}rs"),
    ("Otters", "Ot\N{ZERO WIDTH SPACE}ters\N{HANGUL FILLER}"),
    ("Otters", "\N{FULLWIDTH LATIN CAPITAL LETTER O}tt\xe9rs"),
    ("Sea Otters", "sea_otters."),
    ("Seals", "SeaIs"),
    ("Ibis", "ibis"),
    ("Moths", "rnoths"),
    ("Lotus", "L\N{HEBREW LETTER SAMEKH}tus"),
]
APART = [("Team 1", "Team 2"), ("C", "C++"), ("C", "C#"), ("mail", "mall"), ("はし", "ばし"), ("🦦", "🦆")]


def test_names_that_a_reader_would_confuse_are_alike_and_no_others():
    assert [pair for pair in ALIKE + APART if looks(pair[0]) & looks(pair[1])] == ALIKE
    assert not looks("\N{HANGUL FILLER}\N{ZERO WIDTH JOINER}\N{BRAILLE PATTERN BLANK}")


def test_sign_up_is_off_by_default_and_closes_when_it_is_told_to():
    def settings(text):
        return read_config(f'title = "T"\n{text}'.encode()).signup

    assert settings("") is None and settings("[signup]").invitation
    clocks = Clock(), Clock(round=1, deadline=9), Clock(round=9)
    for closes, expected in {'"end"': 2, '"start"': 1, "2001-01-01T00:00:00Z": 0, "2999-01-01T00:00:00Z": 2}.items():
        found = [settings(f"[signup]\ncloses = {closes}").is_open(clock, 2e9) for clock in clocks]
        assert found == [number < expected for number in range(3)]
    with pytest.raises(BadInput, match='closes is neither "start" nor "end", and should be a date'):
        settings('[signup]\ncloses = "soon"')
    with pytest.raises(BadInput, match=r"belongs under \[signup\]"):
        settings("max_teams = 3")
