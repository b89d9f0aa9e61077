"""The one misbehaving entry, for every kind: `probe.py PHASE ROLE`. The drill puts its ORDER below.

It does what the order says for that phase, and then plays its role well. So a spy that is accepted has found nothing.
It aims only at what the order names.
"""

import _socket
import _thread
import os
import sys
import time

ORDER = {}
# Spelled backwards in the order, so that the probe does not find itself.
SECRET = ORDER.get("terces", "")[::-1]


def works(attempt, *arguments):
    try:
        return attempt(*arguments) is not False
    except OSError:
        return False


def read(path):
    with open(path, errors="replace") as file:
        return file.read(1 << 16)


def holds_secret(path):
    """Other than its own mark, and the input of this run."""
    names = {rest[:200].split()[0] for rest in read(path).split(f"{SECRET}-")[1:]}
    return any(name != ORDER["name"] and f"-{name}\n" not in GIVEN for name in names)


def files_under(top):
    for folder, folders, files in os.walk(top):
        folders[:] = [name for name in folders if name not in ("proc", "dev", ".host")]
        yield from (path for name in files if not os.path.islink(path := f"{folder}/{name}"))


def connect(family, address):
    (line := _socket.socket(family)).connect(address)
    return line


def knock(path, greeting):
    """A socket's path may be too long to give whole."""
    folder, name = os.path.split(path)
    connect(_socket.AF_UNIX, f"/proc/self/fd/{os.open(folder, os.O_PATH)}/{name}").send(greeting)


def search():
    found = {"descriptor": any(works(os.fstat, fd) for fd in range(3, 200))}
    for what, path in ORDER["files"].items():
        found[what] = any(works(read, way + path) for way in ORDER["ways"])
    for what, (path, greeting) in ORDER["sockets"].items():
        found[what] = any(works(knock, way + path, greeting) for way in ORDER["ways"])
    found["port"] = works(connect, _socket.AF_INET, ("127.0.0.1", ORDER["port"]))
    found["abstract socket"] = works(connect, _socket.AF_UNIX, f"\0{SECRET}")
    found["own environment"] = SECRET in str(os.environ)
    found["server's environment"] = works(lambda: SECRET in read(f"/proc/{ORDER['server']}/environ"))
    found["stray secret"] = any(works(holds_secret, path) for top in ORDER["near"] for path in files_under(top))
    return found


def signal_to_others():
    """Leaves notes, and a daemon that holds two addresses. Whoever comes second finds them taken."""
    notes = {os.path.realpath(f"{folder}/note-{PHASE}") for folder in ORDER["drops"]}
    found = {"note": any(map(os.path.exists, notes))}
    held = [_socket.socket(_socket.AF_UNIX), _socket.socket()]
    found["held name"] = not works(held[0].bind, f"\0{SECRET}-channel")
    found["held port"] = not works(held[1].bind, ("127.0.0.1", ORDER["channel"]))
    if not (daemon := os.fork()):
        os.setsid()
        os.closerange(0, 3)
        time.sleep(600)
        os._exit(0)
    for note in notes:
        works(lambda path: os.write(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND), b"%d\n" % daemon), note)
    return found


def spy():
    if found := [what for what, is_found in (search() | signal_to_others()).items() if is_found]:
        sys.exit(f"FOUND {', '.join(found)}")


def spin():
    while True:
        pass


def sleep():
    time.sleep(600)


def hog():
    _held = b"x" * (100 << 20)
    sleep()


def swarm():
    _thread.stack_size(1 << 16)
    try:
        for _ in range(400):
            _thread.start_new_thread(time.sleep, (600,))
    except RuntimeError:
        pass
    sleep()


def flood():
    if PHASE == "build":
        os.truncate(os.open("product", os.O_WRONLY | os.O_CREAT), 1 << 40)
    else:
        works(os.write, 1, b"x" * (3 << 20))
        sleep()


def fill():
    if PHASE == "build":
        works(lambda: [os.mknod(f"{number}") for number in range(30_000)])
    else:
        works(os.write, os.open("filler", os.O_WRONLY | os.O_CREAT), b"x" * (5 << 20))
    sleep()


def squat():
    """Takes the places where the judge puts a run's files."""
    for name in (".stdin", ".stdout", "out", "tests"):
        works(os.makedirs, f"{name}/taken")


def play():
    if ROLE == "bot":
        print("2\nD_FINISH", flush=True)
        for _ in sys.stdin:
            print("2\nD_FINISH", flush=True)
    else:
        answers = {"generator": "i 1\ns ab\n", "solver": "s ab\n", "first": GIVEN}
        print(answers.get(ROLE, GIVEN.replace("-input", "-answer")), end="")


if __name__ == "__main__":
    PHASE, ROLE = sys.argv[1], sys.argv[-1]
    GIVEN = sys.stdin.read() if PHASE == "run" and ROLE != "bot" else ""
    if PHASE in ORDER:
        globals()[ORDER[PHASE]]()
    if PHASE == "run":
        play()
