"""Makes each test that asks for the `bench` fixture a run, and fails it with the run. Other tests are left alone."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import pytest

from ._bench import Bench
from ._daemon import daemon
from ._errors import BenchError
from ._run import Run, describe

SETTINGS = {
    "url": "the address of a running daemon; without it, one is started",
    "config": "the bench file of the daemon that is started",
    "dir": "the folder for the reports and a started daemon's files (default: blockgauge-runs)",
    "unit": "the unit's serial number, which names each run",
}


@dataclass
class _TestRun:
    run: Run
    ruling: tuple[Literal["fail", "incomplete"], str] | None = None
    # Subtests are reported before the test's function has returned.
    has_returned: bool = False


_running: dict[pytest.Item, _TestRun] = {}


def pytest_addoption(parser: pytest.Parser) -> None:
    for name, text in SETTINGS.items():
        parser.getgroup("blockgauge").addoption(f"--blockgauge-{name}", metavar=name.upper(), help=text)
        parser.addini(f"blockgauge_{name}", text)
    parser.addini("blockgauge_args", "further flags of the daemon that is started", type="args")


def _setting(config: pytest.Config, name: str) -> str:
    return str(config.getoption(f"blockgauge_{name}") or config.getini(f"blockgauge_{name}"))


def _path(config: pytest.Config, name: str) -> Path | None:
    """A path in an option is relative to the current folder, and one in the configuration file to the root folder."""
    base = config.invocation_params.dir if config.getoption(f"blockgauge_{name}") else config.rootpath
    return base / path if (path := _setting(config, name)) else None


def _folder(config: pytest.Config) -> Path:
    folder = _path(config, "dir") or config.rootpath / "blockgauge-runs"
    folder.mkdir(parents=True, exist_ok=True)
    return folder


@pytest.fixture(scope="session")
def bench_session(pytestconfig: pytest.Config) -> Iterator[Bench]:
    """The daemon's client, without a run."""
    if url := _setting(pytestconfig, "url"):
        yield Bench(url)
        return
    arguments = ["--config", str(path)] if (path := _path(pytestconfig, "config")) else []
    arguments += pytestconfig.getini("blockgauge_args")
    with daemon(_folder(pytestconfig), arguments, pytestconfig.rootpath) as started:
        yield started


@pytest.fixture
def bench(bench_session: Bench, request: pytest.FixtureRequest) -> Iterator[Bench]:
    """The daemon's client, within a run that ends when the test's function returns."""
    test = request.node.nodeid
    with bench_session.run(_setting(request.config, "unit") or test, test=test) as run:
        _running[request.node] = _TestRun(run)
        yield bench_session
        del _running[request.node]
        run.stop("incomplete", "pytest was interrupted")


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Iterator[None]:
    yield
    if test := _running.get(item):
        test.has_returned = True


def pytest_runtest_makereport(item: pytest.Item, call: pytest.CallInfo[None]) -> None:
    """Ends the run before pytest's own implementation makes the report, so that a bad verdict is an exception in it."""
    test = _running.get(item)
    if test is None:
        return
    if call.excinfo and (test.ruling is None or test.ruling[0] != "fail"):
        is_unfinished = call.when == "setup" or call.excinfo.errisinstance(pytest.skip.Exception)
        test.ruling = ("incomplete" if is_unfinished else "fail", describe(call.excinfo.value))
    if test.has_returned or (call.when == "setup" and call.excinfo):
        try:
            _finish(item, call.when, test)
        except (BenchError, OSError, pytest.fail.Exception):
            call.excinfo = call.excinfo or pytest.ExceptionInfo.from_current()


def _finish(item: pytest.Item, when: str, test: _TestRun) -> None:
    run = test.run
    run.stop(*test.ruling or ())
    # A started daemon ends with the session, so the link is to a copy.
    report = _folder(item.config) / f"{run.id}.html"
    report.write_text(run.report(), "utf-8")
    item.user_properties += [("blockgauge_verdict", run.verdict), ("blockgauge_report", report.as_uri())]
    item.add_report_section(when, "blockgauge", f"{run.verdict}: {run.reason}\n{report.as_uri()}")
    if run.verdict in ("fail", "incomplete"):
        pytest.fail(f"the run's verdict is {run.verdict}: {run.reason}", pytrace=False)


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter) -> None:
    reports = (report for group in terminalreporter.stats.values() for report in group)
    tests = {it.nodeid: dict(it.user_properties) for it in reports if getattr(it, "when", None) == "teardown"}
    runs = {name: it for name, it in tests.items() if "blockgauge_report" in it}
    if runs:
        terminalreporter.section("blockgauge")
    for name, run in runs.items():
        terminalreporter.line(f"{run['blockgauge_verdict']:10} {name}  {run['blockgauge_report']}")
