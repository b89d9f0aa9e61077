from algobattle.problem import Problem

from .parser import BallastParser
from .verifier import BallastVerifier


class Ballast(Problem):
    name = "Ballast"
    n_start = 4
    parser = BallastParser()
    verifier = BallastVerifier()
    approximable = False
