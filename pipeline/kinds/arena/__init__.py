"""Bots play matches, by the wire protocol of Dimensions, and each round is a tournament. Start at `kind.py`.

The package has these words of its own:

design      the rules of a game, as steps that our referee calls: a design.py or a design.js
engine      the rules of a game, as a program that starts the bots itself
house       the organiser's bot, which each push spars with, and which takes the seats that teams leave empty
table       the teams that play together
bout        one seed, played at one table from each seat
wave        bouts that are played at once; the next wave is seated by their results
field       the teams whose bots build
tally       the wins, ties and losses of one team against another
settled     of an entry: it has had its matches, and its rating rests while no rival changes
copies      entries with the same code, and so the same `likeness`
lookalikes  bots that play the house alike, move for move, and so have the same `manner`
pool        teams that the matches do not tell apart, and that share a place
lot         a number that is drawn from the round's secret seed, and decides where nothing else does
"""
