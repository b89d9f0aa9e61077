"""A small suite. Three of its eight tests are of `double`, and the rest of `triple`."""

RIGHT = "def double(n): return 2 * n\ndef triple(n): return 3 * n\n"
HALF_RIGHT = "def double(n): return 2 * n\ndef triple(n): return n\n"
CALC = {
    "challenge.toml": 'kind = "suite"\npoints = 80\n[limits]\ntime = "1s"\nwall = "2s"\nmemory = "128MiB"\n',
    "PUBLIC/README.md": "Double and triple.\n",
    "PUBLIC/src/calc.py": "def double(n): pass\ndef triple(n): pass\n",
    "PRIVATE/src/calc.py": f"# The secret solution.\n{RIGHT}",
    "PUBLIC/tests/test_visible.py": """\
from fractions import Fraction
from calc import double, triple

def test_double(): assert double(Fraction(1, 2)) == 1
def test_triple(): assert triple(2) == 6
""",
    "PRIVATE/tests/test_secret.py": """\
import pytest
from calc import double, triple

def test_double(): assert double(4242) == 8484

@pytest.mark.parametrize("n", [4242, -1])
def test_triple(n): assert [triple(n)] == [3 * n]
""",
    "PRIVATE/tests/test_secret_too.py": """\
import unittest
from calc import double, triple

class Secret(unittest.TestCase):
    def test_double(self):
        self.assertEqual(double(5), 10)

    def test_triple_in_subtests(self):
        for n in (0, 4242):
            with self.subTest(n=n):
                self.assertEqual(triple(n), 3 * n)

    def test_triple_sorted(self):
        self.assertEqual(sorted([triple(2), triple(1)]), [3, 6])
""",
}
