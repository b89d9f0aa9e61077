"""Which files count as an entry, and which entries are copies."""

import pytest

from pipeline.kinds.uploads import Upload, counted
from tests.support.judging import tree

GIVEN = ["README.md", "challenge.toml", "design.py", "maps/a.map", "kits/python/kit.py", "kits/cpp/kit.hpp"]
NOTES = ["NOTES.md", "notes.txt", "ideas/plan.txt", "TODO", "docs/board.png", "bot.py~"]


@pytest.mark.parametrize(
    ("name", "code", "used"),
    [
        ("bot.py", '"""See README.md."""\n# After design.py\nnotes = 1  # kits/python/kit.py', []),
        ("bot.cpp", "/* README.md\n design.py */\nint challenge; // kits/cpp/kit.hpp", []),
        ("bot.py", "open('README.md')", ["README.md"]),
        ("bot.py", "print('# //', open('challenge.toml'))", ["challenge.toml"]),
        ("bot.py", "import design", ["design.py", "maps/a.map"]),
        ("bot.py", "from kits.python.kit import *", ["kits/python/kit.py"]),
        ("bot.py", "open(f'{name}.md')", ["NOTES.md", "README.md"]),
        ("bot.py", "open('notes.txt')", ["notes.txt"]),
        ("bot.py", "os.listdir('.')", [*GIVEN[1:], "ideas/plan.txt"]),
        ("bot.cpp", '#include "kits/cpp/kit.hpp"', ["kits/cpp/kit.hpp"]),
        ("bot", "#!/bin/sh\ncat maps/$1", ["maps/a.map"]),
        ("bot", "\x7fELF\0design.py\0", ["design.py", "maps/a.map"]),
    ],
)
def test_notes_and_given_files_count_only_where_code_names_them(name, code, used):
    files = dict.fromkeys(GIVEN + NOTES, "design.py") | {"design.py": "open('maps/a.map')", "own.bin": "", name: code}
    files |= dict.fromkeys(GIVEN[3:], "") | {"challenge.toml": "", "ideas/plan.txt": ""}
    assert set(counted(tree(files), GIVEN.__contains__)) == {name, "own.bin", *used}


@pytest.mark.parametrize(
    ("name", "first", "second", "are_copies"),
    [
        ("bot.py", "print(1)\n", '# Ours\n"""A bot."""\n\nprint(1)  # One\r\n', True),
        ("bot.py", "x=1#it's ours\nprint(x)", "x=1\nprint(x)", True),
        ("bot.js", "f(1);", "/* Ours */\nf(1); // One", True),
        ("bot.sh", "echo $# 1", "echo $# 2", False),
        ("bot.sh", "#!/bin/sh\nx", "#!/bin/bash\nx", False),
        ("bot.py", "print(' # a')", "print(' # b')", False),
        ("bot.py", 'MAP = """\n#.#\n"""', 'MAP = """\n###\n"""', False),
        ("bot.py", "a // 2", "a // 3", False),
        ("bot.c", "#define A 1", "#define A 2", False),
        ("map.dat", "# a", "# b", False),
        ("bot.py", 'def f():\n    """One."""\n    g()', 'def f():\n    """Two."""\n    g()', True),
        ("bot.py", 'BOOK = {1:\n    """RP"""\n}', 'BOOK = {1:\n    """PS"""\n}', False),
        ("bot.py", 'def f():\n    """R""".join(g())', 'def f():\n    """P""".join(g())', False),
        ("bot.py", '"""R"""\nprint(__doc__)', '"""P"""\nprint(__doc__)', False),
        ("bot.py", "# R\nprint(open(__file__).read()[2])", "# P\nprint(open(__file__).read()[2])", False),
        ("bot.py", "# R\nprint(open('bot.py').read()[2])", "# P\nprint(open('bot.py').read()[2])", False),
        ("bot.sh", "# R\nhead -1 $0", "# P\nhead -1 $0", False),
        ("bot.sh", "MAP='\n#.#\n'", "MAP='\n###\n'", False),
        ("bot.rb", "puts <<END\n#{rock}\nEND", "puts <<END\n#{paper}\nEND", False),
        ("bot.rs", 'let map = "\n//.\n";', 'let map = "\n///\n";', False),
        ("Bot.java", "// \\u000a rock();", "// \\u000a paper();", False),
    ],
)
def test_programs_that_differ_only_in_comments_are_copies(name, first, second, are_copies):
    one, other = (Upload(files := tree({name: code}), files).likeness for code in (first, second))
    assert (one == other) is are_copies


def test_files_that_a_build_tool_finds_by_itself_count():
    files = {"install.sh": "make", "Makefile": "all:\n\tcargo build", "src/main.rs": 'include_str!("book.txt")'}
    files |= {"src/book.txt": "RPS"}
    assert set(counted(tree(files | {"src/plan.txt": ""}), "Makefile".__eq__)) == set(files)
