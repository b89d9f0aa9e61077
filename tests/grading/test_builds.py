import shutil

from tests.support.contests import FIXED, adder, make_contest
from tests.support.servers import Server


def test_an_evicted_build_is_made_again(tmp_path):
    manifest = 'build = "cp src/add.sh built"\nrun = "sh built"\n'
    with Server(
        make_contest(tmp_path / "contest", challenges={"adder": adder({"challenge.toml": manifest})})
    ) as server:
        server.ask("start")
        server.clone("otters").push({"adder/src/add.sh": f"{FIXED}# ours"})
        server.stop()
        shutil.rmtree(server.state / "builds")
        server.launch()
        for _ in range(6):
            assert server.ask("round")["judge_errors"] == {}
        assert server.standings()["otters"]["score"] == 60
