import logging

from algobattle.verifier import Verifier


def require(condition, reason):
    """A team reads the reason when it pushes."""
    if not condition:
        logging.warning(reason)
    return bool(condition)


class BallastVerifier(Verifier):
    def verify_semantics_of_instance(self, weights, size):
        fits = 2 <= len(weights) <= size and all(1 <= weight <= 10**18 for weight in weights)
        return require(fits, f"The first line must have 2 to {size} weights, each from 1 to 10^18.")

    def verify_semantics_of_solution(self, left, size, is_certificate):
        return require(left and len(set(left)) == len(left), "The left hold must be one line of different crates.")

    def verify_solution_against_instance(self, weights, left, size, is_certificate):
        if not require(max(left) < len(weights), f"The crates are numbered from 0 to {len(weights) - 1}."):
            return False
        load = sum(weights[crate] for crate in left)
        return require(2 * load == sum(weights), f"The holds weigh {load} and {sum(weights) - load}.")

    def calculate_approximation_ratio(self, weights, size, certificate, left):
        return 1.0
