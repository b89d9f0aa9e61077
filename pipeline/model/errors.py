"""The two ways to fail: the user's input is wrong, or we are."""

from collections.abc import Iterator
from contextlib import contextmanager


class BadInput(Exception):
    """Something that the user can fix. Each problem says what is wrong, where, and what to do."""

    def __init__(self, *problems: str) -> None:
        super().__init__("\n".join(problems))
        self.problems = problems


class JudgeError(Exception):
    """A failure of ours, of the host or of the organiser's code. It never costs a team."""

    # The message itself is for the jury.
    for_the_team = "grading failed on our side, at no cost to you"


@contextmanager
def located(prefix: str) -> Iterator[None]:
    """Says where each problem that is raised within lies."""
    try:
        yield
    except BadInput as error:
        raise BadInput(*(prefix + problem for problem in error.problems)) from None


class Problems(list[str]):
    """Gathers problems, so that the user gets them all at once."""

    @contextmanager
    def gather(self, prefix: str = "") -> Iterator[None]:
        try:
            with located(prefix):
                yield
        except BadInput as error:
            self.extend(error.problems)

    def raise_any(self) -> None:
        if self:
            raise BadInput(*self)
