"""`dome serve`: starts the server, and says where it listens."""

from pathlib import Path

from pipeline import wording
from pipeline.cli import lookup, terminal
from pipeline.gateway.addresses import Addresses
from pipeline.jury.desk import JuryDesk
from pipeline.server import wiring
from pipeline.state.contest_state import ContestState
from pipeline.views import reports


def run(folder: Path, options: wiring.Options) -> None:
    lookup.require_contest(folder)
    terminal.show_log()
    wiring.serve(folder, options, _announce)


async def _announce(state: ContestState, jury: JuryDesk, addresses: Addresses) -> None:
    spec, report = state.contest.spec, await jury.status()
    counts = f"{wording.count(len(state.spec.teams), 'team')}, {wording.count(len(spec.challenges), 'challenge')}"
    terminal.say(f"{spec.title}: {counts}, version {report['version'][:7]}.", f"Scoreboard: {addresses.url}")
    if addresses.ssh_port:
        terminal.say(f"SSH: port {addresses.ssh_port}, host key {addresses.fingerprint}")
    if not addresses.takes_tokens:
        terminal.say("With no TLS, HTTP serves only the scoreboard, and teams push over SSH.")
    if state.contest.config.signup:
        terminal.say("`dome signup` prints where teams sign up, and with what invitation code.")
    terminal.say(reports.clock(report), "`dome credentials` prints each team's address. Ctrl-C stops the server.")
