"""A sheet of cells that hold numbers and formulas."""


class CycleError(Exception):
    """A cell needs its own value."""


class Sheet:
    def __setitem__(self, address, content):
        raise NotImplementedError

    def __getitem__(self, address):
        raise NotImplementedError
