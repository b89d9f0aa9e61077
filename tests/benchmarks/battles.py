"""What a fight costs beyond its two programs, and how battles share the cores."""

import subprocess
from statistics import median

from pipeline.kinds.series import cores
from tests.benchmarks.stage import BARE_ENV, timed, verdict
from tests.support.battles import BALLAST, modern
from tests.support.commands import dome
from tests.support.contests import write

FIGHTS = 100
SIZE = 10
# With relative paths, they run the same from a folder as from their root.
GENERATOR = """import json
size = int(open("input/max_size.txt").read())
json.dump({"number": size}, open("output/instance.json", "w"))
json.dump({"double": 2 * size}, open("output/solution.json", "w"))
"""
SOLVER = """import json
json.dump({"double": 2 * json.load(open("input/instance.json"))["number"]}, open("output/solution.json", "w"))
"""


def measure(scratch, _):
    print("\nBattles (target: a fight costs at most 20 ms more than its two programs, and every core is used)")
    files = modern() | {"generator/main.py": GENERATOR, "solver/main.py": SOLVER}
    files |= {f"{role}/Dockerfile": (BALLAST / role / "Dockerfile").read_text() for role in ("generator", "solver")}
    double = write(scratch / "double", files)
    write(scratch, {"input/max_size.txt": str(SIZE), "input/instance.json": f'{{"number": {SIZE}}}', "output/x": ""})

    def bare(task):
        given = str(SIZE).encode()
        for role in ("generator", "solver"):
            line = ["python3", task / role / "main.py"]
            done = subprocess.run(line, input=given, cwd=scratch, env=BARE_ENV, stdout=subprocess.PIPE, check=True)
            given = done.stdout.partition(b"\n")[0]

    def ours(task, fights, rounds=1, jobs=1):
        flags = ["--battle_type", "averaged", "--approx_inst_size", SIZE, "--approx_iterations", fights]
        return timed(dome, scratch, "battle", task, *flags, "--rounds", rounds, "--jobs", jobs)

    # Each figure is the difference from a battle of one fight, which takes out the command's start-up.
    def per_fight(task, **options):
        return median(ours(task, FIGHTS + 1, **options) - ours(task, 1, **options) for _ in range(3)) / FIGHTS

    for label, task in (("a classic fight", BALLAST), ("a 4.x fight", double)):
        ours(task, 1)
        mine, floor = 1000 * per_fight(task), 1000 * median(timed(bare, task) for _ in range(FIGHTS))
        figures = f"{mine:6.1f} ms   bare {floor:6.1f} ms   {mine - floor:5.1f} ms more"
        print(f"  {label:<34} {figures}   {verdict(mine - floor <= 20)}")
        yield mine - floor <= 20

    speedup = cores() * per_fight(BALLAST) / per_fight(BALLAST, rounds=cores(), jobs=cores())
    is_met = speedup >= 0.75 * cores()
    print(f"  {f'{cores()} battles side by side':<34} {speedup:6.2f} times as many fights a second   {verdict(is_met)}")
    yield is_met
