"""Teams' generators against each other's solvers, on tasks in either of Algobattle's formats. Start at `kind.py`.

The package has these words of its own:

task         the organiser's code, which checks and scores what the programs write; classic, or 4.x ("modern")
fight        a generator makes one instance of a given size, with a certificate, and a solver tries it
certificate  the generator's own solution, against which the solver's is scored
worth        a fight's score on one scale for both formats: 1 is as good as the certificate, and 0 is a failure
forfeit      a fight in which the generator has failed, and which the solver therefore wins
battle       all the fights of one team's solver against another's generator, in one or more rounds of its own
meeting      the two battles of a pair of teams, one each way
share        the part of a meeting's points that a team has won
bank         the seconds that one program has for a whole battle, in a contest
likeness     a hash that is the same for copies of one entry
pool         teams that their battles do not tell apart, and that get the same mark
"""
