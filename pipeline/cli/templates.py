"""The files that `dome init` writes. `dome import` replaces whatever is still as these have it."""

import json
from pathlib import Path

DOME = """\
title = {title}
# timezone = "America/Toronto"  # for every time shown; without this line, the server's
rules = "dome"
teams = "teams.csv"  # columns: name; optional id, category, ssh_key

[schedule]
rounds = 36
round_length = "5m"
# start = 2027-03-01T09:00:00-05:00  # with its offset; without this line, run `dome start`
# freeze_after = 30  # the public scoreboard stands still after this round

# [resources.oxygen]  # oxygen and energy both begin with these values
# start = 1000
# cap = 1000
# loss = 50

# [challenges.cooling]  # overrides that challenge's own challenge.toml
# points = 10
# produces = {{ oxygen = 12, energy = -5 }}
"""
COURSE = """\
title = {title}
# timezone = "America/Toronto"  # for every time shown; without this line, the server's
rules = "points"
names = "aliases"  # what the public site shows: "names", "aliases" or "none"
public_statements = "none"  # only students can read the assignments; "all" shows them on the public site
teams = "teams.csv"  # a row for each student, or an export of Canvas or Moodle as it was saved

[schedule]
duration = "84d"  # 12 weeks
# start = 2027-01-11T09:00:00-05:00  # with its offset; without this line, run `dome start`

# [challenges.homework-1]  # overrides that challenge's own challenge.toml
# opens = 2027-02-01T09:00:00-05:00
# due = 2027-02-08T23:59:00-05:00
# late_factor = 0.5  # what a later push earns
# feedback = "after_due"  # shows hidden tests once no push can earn points; or "always"
"""
ICPC = """\
title = {title}
# timezone = "America/Toronto"  # for every time shown; without this line, the server's
rules = "icpc"
teams = "teams.csv"  # columns: name; optional id, category, ssh_key

[schedule]
duration = "5h"
freeze = "1h"  # the public scoreboard stands still for so long before the end
# start = 2027-03-01T09:00:00-05:00  # with its offset; without this line, run `dome start`

# Labels and colours come from problems.yaml, if there is one. Else they are A, B, C, by the names of the folders.
# [challenges.cake]  # overrides that, and the challenge's own challenge.toml
# label = "C"
# colour = "orange"
"""
TEAMS = "name\nOtters\nHerons\n"
STUDENTS = """\
name,student number,e-mail
Student 1,000001,student1@example.org
Student 2,000002,student2@example.org
"""


def config(template: str, folder: Path) -> str:
    """Returns the contest.toml that DOME, COURSE or ICPC makes for a folder, whose name is the title."""
    return template.format(title=json.dumps(folder.resolve().name or "Contest", ensure_ascii=False))
