"""Rock, paper, scissors."""

from pipeline.sdk import Design, Status

BEATS = {"R": "S", "P": "R", "S": "P"}


class RockPaperScissors(Design):
    can_stop_early = True

    def initialize(self, match):
        self.best_of = int(match.configs["bestOf"])
        self.scores = [0, 0]
        self.ties = 0
        for agent in match.agents:
            match.send(agent.id, agent)
            match.send(self.best_of, agent)
        match.record([], "Score 0 : 0")

    def update(self, match, commands):
        moves = [None, None]
        for command, agent in commands:
            moves[agent] = command
        first, second = moves
        if first not in BEATS or second not in BEATS:
            return self.forfeit(match, moves)

        if first == second:
            winner = -1
            self.ties += 1
        else:
            winner = 0 if BEATS[first] == second else 1
            self.scores[winner] += 1
            # The replay shows this caption until the next. A game with a board would also give its rows.
            match.record([], f"Score {self.scores[0]} : {self.scores[1]}")
        if sum(self.scores) >= self.best_of or self.ties >= self.best_of:
            return Status.FINISHED
        match.send(f"{winner}\n{second}", 0)
        match.send(f"{winner}\n{first}", 1)
        return None

    def forfeit(self, match, moves):
        for agent, move in zip(match.agents, moves):
            if move not in BEATS:
                said = "no move" if move is None else repr(move[:20])
                match.kill(agent, f"In turn {match.time_step + 1} it played {said}, and not R, P or S.")
        return Status.FINISHED

    def get_results(self, match):
        out = [agent.terminated is not None for agent in match.agents]
        merits = [-1 if gone else score for gone, score in zip(out, self.scores)]
        return {"scores": self.scores, "ties": self.ties, "ranks": [1 + (merit < max(merits)) for merit in merits]}
