"""What `dome check` foretells."""

from tests.support.commands import dome, dome_json
from tests.support.contests import adder, make_contest


def systems(**worth):
    toml = "points = {}\nproduces = {{ oxygen = {}, energy = 50 }}"
    return {name: adder({"challenge.toml": toml.format(*values)}) for name, values in worth.items()}


def test_the_forecast_follows_the_contest(tmp_path):
    config = "schedule.rounds = 12\nresources.oxygen = { start = 400, cap = 400 }\n"
    folder = make_contest(tmp_path, config, challenges=systems(hard=(30, 45), easy=(1, 4), fair=(2, 6)))
    # Half makes 4 from round 3 and 10 from round 6, so it is at 2 after round 9, and at 0 after rounds 10 and 11.
    assert dome_json(folder, "check")["forecast"] == [
        {"plan": "idle", "fixes": {}, "died": 9, "lowest": {"oxygen": 0, "energy": 550}},
        {"plan": "half", "fixes": {"easy": 3, "fair": 6}, "died": 11, "lowest": {"oxygen": 0, "energy": 900}},
        {
            "plan": "all",
            "fixes": {"easy": 2, "fair": 4, "hard": 6},
            "died": None,
            "lowest": {"oxygen": 178, "energy": 950},
        },
    ]
    assert (
        "An idle team dies in round 9.\n"
        "A team that fixes the 2 with the fewest points by round 6 dies in round 11.\n"
        "A team that fixes every challenge by round 6 survives (lowest: oxygen 178, energy 950).\n"
    ) in dome(folder, "check")


def test_nothing_is_fixed_before_it_opens(tmp_path):
    config = """\
schedule.start = 2100-01-01T09:00:00Z
challenges.easy.opens = 25
challenges.hard.opens = 2100-01-01T11:22:00Z
"""
    folder = make_contest(tmp_path, config, challenges=systems(easy=(1, 50), hard=(2, 50)))
    everything = dome_json(folder, "check")["forecast"][-1]
    assert (everything["fixes"], everything["died"]) == ({"easy": 25, "hard": 29}, 21)


def test_a_dome_that_loses_nothing_lasts_a_million_rounds(tmp_path):
    config = "schedule.rounds = 1_000_000\nresources.oxygen.loss = 0\nresources.energy.loss = 0\n"
    assert "An idle team survives (lowest: oxygen 1000, energy 1000)." in dome(make_contest(tmp_path, config), "check")


def test_other_rules_have_no_forecast(tmp_path):
    assert dome_json(make_contest(tmp_path, 'rules = "points"'), "check")["forecast"] == []
