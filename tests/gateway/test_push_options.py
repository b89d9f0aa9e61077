"""`git push -o` works wherever `git push` does."""

from pipeline.gateway.reception import MOST_OPTIONS
from tests.support.commands import git
from tests.support.contests import FIXED, commit_all, make_contest, write
from tests.support.servers import Server
from tests.support.ssh import SshClient

# One of them looks like a command, and one is empty.
OPTIONS = ["-o", "ci.skip", "-o", f"{'0' * 40} {'1' * 40} refs/heads/main", "-o", "", "-o", "é $(x)"]


def test_teams_and_the_jury_push_with_options_over_http_ssh_and_a_local_path(tmp_path):
    folder = make_contest(tmp_path / "contest", "", ["Otters"])
    with Server(folder, "--ssh-port", "0") as server:
        server.ask("start")
        # An earlier release began this contest.
        server.stop()
        git(folder, "config", "--file", server.state / "shared/config", "--unset", "receive.advertisePushOptions")
        server.launch()
        [team], [jury] = server.ask("credentials"), server.ask("credentials", teams=["_jury"])
        clone = server.clone("otters")
        client = SshClient(tmp_path / "team", team["ssh_url"], password=team["token"])
        for number, url in enumerate((team["url"], team["ssh_url"], server.repo("otters"))):
            clone.commit({"adder/src/add.sh": f"{FIXED}# {number}\n"})
            assert "  ok    adder" in git(clone.folder, "push", *OPTIONS, url, "HEAD:main", "HEAD:side", env=client.env)
            # A deletion has no pack, so its options are its end.
            assert "[deleted]" in git(clone.folder, "push", *OPTIONS, url, ":side", env=client.env)
        too_many = ["-ox"] * (MOST_OPTIONS + 1)
        assert "over 100 options" in git(clone.folder, "push", *too_many, "origin", "HEAD:side", status=1)

        client = SshClient(tmp_path / "jury", jury["ssh_url"], password=jury["token"])
        for number, url in enumerate((jury["url"], jury["ssh_url"], ".dome/contest.git")):
            commit_all(write(folder, {"notes": str(number)}))
            assert "Deployed" in git(folder, "push", *OPTIONS, url, "HEAD:main", env=client.env)
