from tests.support.judging import run

__all__ = ["run"]
