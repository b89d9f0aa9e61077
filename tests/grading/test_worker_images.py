"""A worker takes the jobs of the images that it has, and of no others."""

from pipeline.model.files import blob_id
from tests.support.commands import dome, until
from tests.support.contests import adder, make_contest
from tests.support.images import ADDS, root_archive, unpacked, with_plus
from tests.support.workers import Worker, key_file, serving


def test_a_worker_takes_an_images_jobs_only_if_it_is_unpacked_there(tmp_path):
    archives = [root_archive(tmp_path / f"{name}.tar", with_plus()) for name in ("had", "lacked")]
    with unpacked(archives[0]) as had, unpacked(archives[1]) as lacked:
        challenges = {
            name: adder({"PRIVATE/src/add.sh": ADDS, "challenge.toml": f'image = "{image}"'})
            for name, image in {"had": had, "lacked": lacked}.items()
        }
        with serving(make_contest(tmp_path / "contest", challenges=challenges), "--prefer-workers") as server:
            worker = Worker(key_file(server), "far")
            dome(tmp_path, "unpack", archives[0], env={"XDG_CACHE_HOME": str(worker.cache.parent)})
            with worker:
                server.ask("start")
                otters = server.clone("otters")
                until(lambda: worker.said(f"Proved {had}") and worker.said("Proved the toolchain"), 120)
                until(lambda: f"The image {lacked} is not on this machine." in str(server.ask("status")))
                entries = {f"{name}/src/add.sh": f"{ADDS}# {name}" for name in challenges}
                assert otters.push(entries).count("public tests 2/2") == 2
                came = {path.name for path in (worker.cache / "worker/files").iterdir()}
                assert [blob_id(entry.encode()) in came for entry in entries.values()] == [True, False]
