import os
import stat
import threading

from tests.support.commands import dome, dome_json, git
from tests.support.contests import FIXED
from tests.support.servers import Server


def test_a_backup_of_a_busy_contest_is_whole(server, tmp_path):
    clone, done, counted = server.clone("otters"), threading.Event(), []

    def play():
        while not done.is_set() and len(counted) < 25:
            clone.push({"adder/src/add.sh": f"{FIXED}# {len(counted)}"})
            counted.append(server.ask("round")["round"])

    clone.push({"adder/src/add.sh": FIXED})
    player = threading.Thread(target=play)
    player.start()
    dome(server.folder, "backup", file := tmp_path / "busy.tar")
    done.set()
    player.join()
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert "never replaces a contest" in dome(server.folder, "restore", file, status=2)
    assert "no earlier backup" in dome(server.folder, "backup", server.folder / "teams.csv", status=2)

    dome(tmp_path, "restore", file, tmp_path / "new")
    with Server(tmp_path / "new") as restored:
        git(restored.repo("otters"), "fsck", "--connectivity-only")
        assert restored.login("otters") == server.login("otters")
        number = restored.ask("round")["round"]
        assert restored.standings()["otters"]["score"] == 10 * number
    assert dome_json(restored.folder, "verify")["rounds"] == number

    dome(restored.folder, "backup", file := restored.folder / "a [new] one.tar")
    assert git(restored.folder, "status", "--porcelain") == ""
    assert "would be overwritten" in dome(restored.folder, "export", "csv", restored.folder / "teams.csv", status=2)
    os.truncate(file, file.stat().st_size // 1024 * 512)
    assert "Use another copy" in dome(tmp_path, "restore", file, tmp_path / "cut", status=2)
    assert not (tmp_path / "cut/.dome").exists()
