"""Due dates and time zones in a real contest."""

import re
import signal
import time
from datetime import datetime

from pipeline import wording
from tests.support.commands import dome, dome_json
from tests.support.contests import FIXED, adder, make_contest
from tests.support.servers import Server
from tests.support.tasks import RIGHT, kjudge
from tests.support.web import get

HOUR = 3600
ZONE = "Asia/Kathmandu"


def page(server, team):
    return get(f"{server.url}me/", server.login(team))[1]


def crash_as_of(server, when):
    """Ends the server, and leaves its state as if that had happened at an earlier time."""
    server.process.send_signal(signal.SIGSTOP)
    with server.database() as db:
        db.contest.update_one({}, {"$set": {"clock.heartbeat": when}})
        db.client.admin.command("fsync")
    server.kill()


def test_a_restore_across_a_due_date_gives_the_time_back_and_every_time_is_in_the_contests_zone(tmp_path):
    now = int(time.time())
    dues = {"adder": now - HOUR, "sum": now - HOUR, "past": now - 3 * HOUR}
    config = f'rules = "points"\ntimezone = "{ZONE}"\n[schedule]\nrounds = 2\nround_length = "1h"\n'
    config += "".join(f"[challenges.{name}]\ndue = {wording.moment(due, ZONE)[:19]}\n" for name, due in dues.items())
    folder = make_contest(tmp_path / "lost", config, challenges={"adder": adder(), "sum": kjudge(), "past": kjudge()})
    with Server(folder) as server:
        server.ask("start")
        server.ask("extend", seconds=HOUR + 60, team="herons", challenge="past")
        crash_as_of(server, now - 2 * HOUR)
    dome(folder, "backup", tmp_path / "backup.tar")
    dome(tmp_path, "restore", tmp_path / "backup.tar", folder := tmp_path / "contest")

    with Server(folder, env={"TZ": "America/Toronto"}) as server:
        rows = server.ask("status")["due_dates"]
        assert [(row["challenge"], row["team"], row["moved"]) for row in rows] == [
            ("adder", None, True),
            ("past", None, False),
            ("past", "herons", True),
            ("sum", None, True),
        ]
        holds = rows[0]["due"]
        assert now + HOUR <= datetime.fromisoformat(holds).timestamp() <= time.time() + HOUR + 1
        server.ask("announce", text="We are back.")
        otters = server.clone("otters")
        shown = {"push": otters.push({"adder/src/add.sh": FIXED, "sum/a.py": RIGHT, "past/a.py": RIGHT})}
        assert f"The server was away, so sum is due at {holds}." in shown["push"]
        assert f"not judged: it was due at {wording.moment(dues['past'], ZONE)}" in shown["push"]
        assert {team["id"]: team["score"] for team in server.ask("round")["teams"]} == {"otters": 110, "herons": 0}

        site = server.public_files()
        shown |= {name: site[name].decode() for name in ("rules.html", "challenge/sum/index.html")}
        shown |= {"page": page(server, "otters"), "status": dome(folder, "status")}
        assert [name for name, text in shown.items() if holds not in text] == []
        hidden = kjudge({"challenge.toml": "opens = 2900-01-01T09:00:00"})
        shown |= {
            "receipt": get(f"{server.url}git/otters.git/receipts/1", server.login("otters"))[1],
            "clock": site["pulse.html"].decode(),
            "readme": (otters.folder / "README.md").read_text(),
            "log": dome(folder, "log", "--team", "otters"),
            "feed": dome(folder, "export", "clics"),
            "deploy": server.deploy({f"challenges/next/{path}": content for path, content in hidden.items()}),
        }
        offsets = {name: set(re.findall(r"\d:\d\d[.\d ]*([-+]\d\d:\d\d)", text)) for name, text in shown.items()}
        assert offsets == {name: {"+05:45"} for name in shown}
        [hour] = re.findall(r"^(\d\d):\S+  We are back", server.log.read_text(), re.M)
        assert hour in {wording.moment(each, ZONE, date=False)[:2] for each in (now, time.time())}
        server.ask("round")
    assert dome_json(folder, "verify", "--regrade")["problems"] == []


def test_without_a_named_zone_a_day_is_the_servers_and_stays_so_on_another_host(tmp_path):
    config = 'rules = "points"\n[challenges.adder]\ndue = 2037-10-31T23:59:00-04:00\n'
    with Server(make_contest(tmp_path / "contest", config), env={"TZ": "America/Toronto"}) as server:
        server.ask("start")
        assert "adder 2037-11-01 23:59:00 -05:00" in dome(server.folder, "extend", "1d", "--team", "otters")
        assert "stands already" in dome(server.folder, "extend", "1d", "--team", "otters")
        assert "adder 2037-11-01 22:59:00 -05:00" in dome(server.folder, "extend", "24h", "--team", "herons")
        assert "herons has no extension for any challenge." in dome(server.folder, "extend", "0", "--team", "herons")
        assert "over three years" in dome(server.folder, "extend", "9999999999999999w", status=2)
    with Server(server.folder, env={"TZ": "UTC"}) as server:
        assert "Due 2037-11-02 04:59:00 +00:00" in page(server, "otters")
