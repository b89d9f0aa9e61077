"""Boards with awkward names, and what reads badly on the page that a browser has open."""

from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

from pipeline.model.displays import Battle, Battles, Display, Matrix, Ratings, Replay, pack
from pipeline.model.spec import Team
from tests.support.boards import START, Game, spec_of, statement, teams_of

_NAMES = (
    "Massachusetts Institute of Technology: Segmentation Faults",
    "Massachusetts Institute of Technology: Undefined Behaviour",
    "Politechnika Łódzka Programistki",
    "W" * 50,
    "東京大学競技プログラミング同好会の一番強いチームです",
)
_EXAMPLE = "```\ninput                   output\nroom galley 50 190      galley 19.0% send 1, short 1\n```"
_FAULTS = """
    const faults = new Set(), right = document.documentElement.clientWidth;
    if (document.documentElement.scrollWidth > right) faults.add("the page scrolls sideways");
    const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), range = new Range();
    for (let text; (text = texts.nextNode()); ) {
        const parent = text.parentElement;
        if (!parent.checkVisibility() || parent.closest(".unseen, pre, code")) continue;
        for (const word of text.data.matchAll(/(?<!\\p{sc=Latin})\\p{sc=Latin}{2,16}(?!\\p{sc=Latin})/gu)) {
            range.setStart(text, word.index);
            range.setEnd(text, word.index + word[0].length);
            const [first, ...rest] = range.getClientRects();
            if (parent.getBoundingClientRect().width && rest.some((each) => each.top > first.bottom - 4))
                faults.add(`"${word[0]}" is broken`);
        }
    }
    for (const name of document.querySelectorAll(".card :is(svg text, foreignObject, .key li)"))
        if (name.getBoundingClientRect().right > name.closest(".card").getBoundingClientRect().right)
            faults.add(`"${name.textContent}" spills`);
    for (const example of document.querySelectorAll("#statement pre")) {
        range.selectNodeContents(example);
        const tops = new Set([...range.getClientRects()].map((each) => Math.round(each.top)));
        if (tops.size > example.textContent.trimEnd().split("\\n").length) faults.add("an example wraps");
    }
    for (const frame of document.querySelectorAll(".frame.fits"))
        if (frame.firstElementChild.offsetWidth > frame.offsetWidth) faults.add("the table is too wide");
    return [...faults];
"""


def faults(browser):
    """Broken words, wrapped examples, names that spill from a chart, and a page or table that is too wide."""
    return browser.execute_script(_FAULTS)


def awkward(rules, teams=12, challenges=15):
    """A contest with long names, ties, a guest and a disqualified team. Unless under icpc, `pantry` has rivals."""
    entered = [
        replace(team, name=_NAMES[n], is_guest=n == 2) if n < len(_NAMES) else team
        for n, team in enumerate(teams_of(teams))
    ]
    spec = spec_of(rules, [*entered, Team("idle", "Idle", levels={"energy": Fraction(100)})], challenges)
    changes = {
        "lighting": {"title": "Electromagnetic interference in the corridors"},
        "pantry": {} if rules == "icpc" else {"policy": None, "has_rivals": True},
        "oxygen": {"dome": {"drawn_tests": 1}, "points": {"due": START + 9000, "late_factor": Fraction(1, 2)}}.get(
            rules, {}
        ),
    }
    own = (replace(each, **changes.get(each.name, {})) for each in spec.challenges)
    if rules == "icpc":
        own = (replace(each, label=chr(65 + n), colour="#e08a1e") for n, each in enumerate(own))
    game, ids = Game(replace(spec, challenges=tuple(own))), [team.id for team in entered]
    game.statements["oxygen"] = statement(_EXAMPLE)
    game.settle({(team, name): 1 for team in ids[:5] for name in ("oxygen", "lighting")}).play(8)
    for number in () if rules == "icpc" else (10, 11, 12):
        shares = {(team, "pantry"): Fraction(teams - n, teams) for n, team in enumerate(ids)}
        game.settle(shares, [Display("pantry", number, block) for block in _tournament(ids, number)])
    return game.happen("disqualification", team=ids[-1])


def _tournament(ids, number):
    yield Ratings({team: 100 - n // 2 * number for n, team in enumerate(ids)})
    yield Matrix(
        "Wins, ties and losses", tuple(ids), tuple(tuple("2\u20130\u20131" * (a != b) for b in ids) for a in ids)
    )
    fights = (0, 1, 1.0, "won"), (0, 5, 0.0, "lost"), (0, 3, 1.0, "forfeit")
    yield Battles(tuple(Battle(*pair, "3", fights) for pair in pairwise(ids[:5])), True)
    yield from (Replay(pair, (1, 2), 0, pack({"steps": []})) for pair in pairwise(ids))
