"""The pytest plugin that picks the tests that were ordered, and reports on each as steps.py describes."""

from __future__ import annotations

import gc
import hmac
import os
import sys
from binascii import b2a_base64
from os import _exit, getpid, write

import pytest

from pipeline.kinds.suite.python import equality
from pipeline.kinds.suite.python.cases import names_of, one_line
from pipeline.kinds.suite.python.imports import keep_namesakes_apart
from pipeline.kinds.suite.python.seal import Seal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Generator
    from pathlib import Path
    from typing import Any

_LONGEST_MESSAGE = 4000


class Line:
    """Our end of the pipe to the supervisor. It holds all that it needs, so the entry gains nothing by patching."""

    def __init__(self) -> None:
        self._signer = hmac.new(os.read(0, 100).strip(), digestmod="sha256")._hmac  # type: ignore[attr-defined]
        # An entry may well close or reuse the low numbers.
        self._fd = os.dup2(3, 200, inheritable=False)
        os.close(3)
        self._count, self._process = 0, getpid()

    def send(self, word: str, name: str = "", message: str = "") -> None:
        # A fork would give the entry two answers to one test.
        if getpid() != self._process:
            _exit(0)
        texts = (b2a_base64(text.encode(errors="backslashreplace"), newline=False) for text in (name, message))
        body = b" ".join((word.encode(), *texts))
        signer = self._signer.copy()
        signer.update(b"%d %b" % (self._count, body))
        self._count += 1
        write(self._fd, b"\n%b %b\n" % (signer.hexdigest().encode(), body))


class IdleTerminal:
    """Stands in for pytest's terminal reporter. Others may use it as that, but it has no hooks to take time."""

    def __init__(self, real: object) -> None:
        self._real = real

    def __getattr__(self, name: str) -> object:
        return getattr(self._real, name)


class Reporter:
    """The plugin. `about` is the content of about.json, which `PytestRun.launch` has written."""

    def __init__(self, about: dict[str, Any]) -> None:
        self._line = Line()
        self._about = about
        with open(".orders", encoding="utf-8", newline="\n") as file:
            orders = [line[:-1].partition(" ") for line in file]
        self._wanted = {name for word, _, name in orders if word == "run"}
        self._skipped = {name for word, _, name in orders if word == "skip"}
        files = {name.partition("::")[0] for name in self._wanted} or set(about["tests"])
        self._files = {os.path.abspath(path) for path in files - self._skipped}
        self._seal = Seal(about["sources"], about["given"])
        # Each test's name, by its id.
        self._names: dict[str, str] = {}
        # The word and the message of the first thing that went wrong in the test that is under way.
        self._trouble: tuple[str, str] | None = None
        self._has_passed = False

    @pytest.hookimpl(tryfirst=True, wrapper=True)
    def pytest_load_initial_conftests(self) -> Generator[None, None, None]:
        """Comes after the plugins are loaded, and before anything that could import the entry."""
        keep_namesakes_apart(self._about["added_modules"], self._about["sources"], self._about["given"])
        equality.install(self._seal.is_trusted)
        self._seal.close_framework()
        gc.freeze()
        gc.enable()
        return (yield)

    @pytest.hookimpl(trylast=True)
    def pytest_sessionstart(self, session: pytest.Session) -> None:
        plugins = session.config.pluginmanager
        if terminal := plugins.unregister(name="terminalreporter"):
            plugins.register(IdleTerminal(terminal), "terminalreporter")

    def pytest_plugin_registered(self) -> None:
        self._seal.forbid_to_the_entry("registered a plugin")

    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        is_other = str(collection_path) not in self._files and collection_path.name != "__init__.py"
        return True if is_other and collection_path.is_file() else None

    def pytest_internalerror(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        sys.stderr.write(f"{excinfo.exconly()}\n")

    def pytest_collectstart(self, collector: pytest.Collector) -> None:
        if isinstance(collector, pytest.File):
            self._line.send("begin", collector.nodeid)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed:
            self._line.send("skip" if report.skipped else "fail", one_line(report.nodeid), _message(report))
        if os.path.abspath(report.nodeid) in self._files:
            self._stop_if_tampered(report.nodeid)
            self._line.send("begin")

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        self._seal.close_test(item)

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        self._names = names_of(items, self._about["cases"])
        left = (item for item in items if self._names[item.nodeid] not in self._skipped)
        items[:] = [item for item in left if not self._wanted or self._names[item.nodeid] in self._wanted]

    @pytest.hookimpl(tryfirst=True, wrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, object, object]:
        name = self._names.get(item.nodeid) or one_line(item.nodeid)
        self._trouble, self._has_passed = None, False
        self._line.send("begin", name)
        self._seal.check_test(item)
        result = yield
        self._stop_if_tampered(name)
        word, message = self._trouble or ("pass" if self._has_passed else "fail", "")
        self._line.send(word, name, message)
        return result

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        """Is called for the set-up, each subtest, the test itself and the tear-down. All of them must pass."""
        if not report.passed:
            self._trouble = self._trouble or ("skip" if report.skipped else "fail", _message(report))
        self._has_passed = self._has_passed or report.when == "call"

    @pytest.hookimpl(tryfirst=True, wrapper=True)
    def pytest_runtestloop(self) -> Generator[None, object, object]:
        yield
        _flush()
        self._line.send("done")
        # pytest's summary is for nobody, and a thread of the entry's must not hold us up.
        _exit(0)

    def _stop_if_tampered(self, name: str) -> None:
        if change := self._seal.broken():
            self._line.send("fail", name, f"The code under test {change}, which is not allowed.")
            _exit(0)


def _flush() -> None:
    for stream in (sys.__stdout__, sys.__stderr__):
        if stream and not stream.closed:
            stream.flush()


def _message(report: pytest.TestReport | pytest.CollectReport) -> str:
    """Returns the lines that pytest marks with E, and then the place of the failure."""
    if isinstance(report.longrepr, tuple):
        return report.longrepr[2][:_LONGEST_MESSAGE]
    lines = report.longreprtext.replace(f"{os.getcwd()}/", "").splitlines()
    errors = [line[1:].removeprefix("   ") for line in lines if line.startswith("E ")] or lines
    places = [line.partition(": in ")[0] for line in lines if ": in " in line and line[:1] not in " E/.<"]
    context = getattr(getattr(report, "context", None), "kwargs", None)
    where = [f"in the subtest {', '.join(f'{key}={value}' for key, value in context.items())}"] if context else []
    useful = [line for line in errors if line.strip() not in ("", "Use -v to get more diff")]
    return "\n".join([*useful, *where, *(f"at {place}" for place in places[-1:])])[:_LONGEST_MESSAGE]
