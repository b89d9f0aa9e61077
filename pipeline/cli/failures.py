"""Tells the user of an error that has ended a command, and knows the exit status of each sort."""

import traceback

from pipeline.cli import terminal
from pipeline.model.errors import BadInput, JudgeError


def report(error: Exception) -> int:
    """Prints the error, and returns the exit status: 2 if the user can correct it, and 3 otherwise."""
    match error:
        case BadInput():
            terminal.complain(*error.problems)
            return 2
        case OSError() if error.filename:
            terminal.complain(f"{error.filename}: {error.strerror}.")
            return 2
        case JudgeError() | OSError():
            terminal.complain(str(error))
        case _:
            terminal.complain(
                "".join(traceback.format_exception(error)), "This is a fault in gitdome. Please report it."
            )
    return 3
