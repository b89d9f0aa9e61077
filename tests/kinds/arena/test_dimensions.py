"""Designs that were written in JavaScript for Dimensions."""

import json

import pytest

from pipeline.model.displays import unpack
from pipeline.model.errors import JudgeError
from tests.support.arenas import scaffold
from tests.support.tasks import pins

# As such files often do, it mixes two kinds of module, and sets up its own tournament.
RELAY = """\
import { writeFileSync } from "fs";
const Dimension = require("dimensions-ai");
export class Relay extends Dimension.Design {
  async initialize(match) { await match.sendAll(match.configs.word); match.send(Math.random(), 0); }
  async update(match, commands) { match.state = commands; return Dimension.Match.Status.FINISHED; }
  async getResults(match) {
    writeFileSync("a replay.txt", "moves");
    return { said: match.state, out: match.agents.map((each) => each.isTerminated()), replayFile: "a replay.txt" };
  }
}
const engineOptions = { commandDelimiter: ";", commandFinishSymbol: "OVER", timeout: { max: 200 } };
Dimension.create(new Relay("Relay", { engineOptions })).createTournament(["./gone.js"], {
  type: Dimension.Tournament.Type.LADDER,
  defaultMatchConfigs: { word: "go" },
  resultHandler: ({ out }) => ({ ranks: [{ agentID: 1, rank: 1 + out[1] }, { agentID: 0, rank: 1 + out[0] }] }),
}).run();
"""
CUSTOM = """\
const { Design } = require("dimensions-ai");
module.exports = Design.createCustom("Highest", {
  command: "sh",
  arguments: ["game.sh", "D_FILES"],
  resultHandler: (lines) => ({ ranks: lines.map((line, agentID) => ({ agentID, rank: -line })) }),
});
"""


def game(design, settings=""):
    return {"design.js": design, "house/bot.sh": "", "challenge.toml": pins("javascript") + settings}


def bids(coins):
    return f"while read line; do echo {coins}; echo D_FINISH; done"


def test_the_scaffold_ranks_by_its_handler_and_its_error_is_the_losers_reason(play_game):
    files = game(scaffold("dimensions")["design.js"], "[configs]\nlots = 3")
    assert json.loads(play_game(files, bids(1), bids(2)).results) == {"lots": [0, 3], "ranks": [2, 1]}
    played = play_game(files, bids(1), bids(60))
    assert (played.ranks, played.players[1].reason) == ((1, 2), "It bid 60, with 40 coins.")
    blames_the_winner = files | {"design.js": files["design.js"].replace("match.throw(id,", "match.throw(1 - id,")}
    assert [player.reason for player in play_game(blames_the_winner, bids(1), bids(60)).players] == ["", ""]


def test_a_designs_own_options_tournament_and_replay_hold_and_a_seed_repeats_it(play_game):
    files = game(RELAY, '[limits]\nstartup = "1s"\nbank = 0')
    talks = 'read word; read chance; echo "$word;a,b"; echo OVER; read more'
    played = play_game(files, talks, "exec sleep 100")
    assert json.loads(played.results)["said"] == [{"command": each, "agentID": 0} for each in ("go", "a,b")]
    assert played.ranks == (1, 2) and "the limit was 1.2 s" in played.players[1].reason
    assert [(file.name, file.size) for file in played.attachments] == [("a_replay.txt", 5)]
    first, same, other = (unpack(play_game(files, talks, "", seed=seed).transcript)["steps"][0] for seed in (1, 1, 2))
    assert first == same != other


def test_a_custom_design_gets_the_seats_as_its_files(play_game):
    files = game(CUSTOM) | {"game.sh": 'echo noise; echo D_MATCH_FINISHED; "$1"; "$2"'}
    assert play_game(files, "echo 3", "echo 7").ranks == (2, 1)


@pytest.mark.parametrize(
    ("design", "words"),
    [("const x = 1;", "must export a subclass"), (RELAY.replace("match.state = commands", "null.oops"), "design.js:5")],
)
def test_a_broken_design_is_a_judge_error(play_game, design, words):
    with pytest.raises(JudgeError, match=words):
        play_game(game(design), "echo OVER; read x", "echo OVER; read x")
