"""Small challenges and contests, written to disk."""

from pathlib import Path

from tests.support.commands import git

BUGGED = "read a b; echo $((a - b))\n"
FIXED = "read a b; echo $((a + b))\n"
SCRIPT = """\
#!/bin/sh
sh src/add.sh < "tests/$1.in" > "out/$1.out" 2>&1
diff -u "tests/$1.res" "out/$1.out"
"""


def write(folder, files):
    """A Path makes a link, None removes a file, and a text that starts with #! is executable."""
    for name, content in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        if isinstance(content, Path):
            path.symlink_to(content)
        elif content is not None:
            data = content if isinstance(content, bytes) else content.encode()
            path.write_bytes(data)
            path.chmod(0o755 if data.startswith(b"#!") else 0o644)
    return Path(folder)


def adder(changes=None):
    """A challenge whose program should add two numbers. With a second number of 0, its bug does not show."""
    files = {
        "PUBLIC/README.md": "Add two numbers.\n",
        "PUBLIC/tests.sh": SCRIPT,
        "PUBLIC/src/add.sh": BUGGED,
        "PRIVATE/src/add.sh": FIXED,
        "PRIVATE/tests.sh": Path("../PUBLIC/tests.sh"),
    }
    tests = {"PUBLIC": {"small": (1, 2), "zero": (5, 0)}}
    tests["PRIVATE"] = {"again": (1, 2), "nought": (9, 0), **{f"secret{n}": (7000 + n, n) for n in range(1, 6)}}
    for side, cases in tests.items():
        for name, (a, b) in cases.items():
            files |= {f"{side}/tests/{name}.in": f"{a} {b}\n", f"{side}/tests/{name}.res": f"{a + b}\n"}
    return files | (changes or {})


def under(name, files):
    """Returns a challenge's files by their paths in a contest."""
    return {f"challenges/{name}/{path}": content for path, content in files.items()}


def make_contest(folder, config="", teams=("Otters", "Herons"), challenges=None):
    write(folder, {"contest.toml": f'title = "Test Dome"\n{config}', "teams.csv": "\n".join(["name", *teams])})
    for name, files in ({"adder": adder()} if challenges is None else challenges).items():
        write(folder / "challenges" / name, files)
    git(folder, "init", "--quiet")
    return commit_all(folder)


def commit_all(folder):
    git(folder, "add", "--all")
    git(folder, "commit", "--quiet", "--allow-empty", "--message", "Change")
    return folder
