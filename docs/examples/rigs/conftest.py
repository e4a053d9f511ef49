"""Starts the simulated fixture and a daemon for `test_end_of_line.py`. A real line has both running already."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest

HERE = Path(__file__).parent


def running(command: list[str | Path], folder: Path) -> Iterator[subprocess.Popen[str]]:
    with subprocess.Popen(command, cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        yield process
        process.terminate()


@pytest.fixture(scope="session")
def folder(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("line")
    shutil.copy(HERE / "end-of-line.toml", folder)
    return folder


@pytest.fixture(scope="session")
def device(folder: Path) -> Iterator[subprocess.Popen[str]]:
    for process in running([sys.executable, "-B", HERE / "end-of-line.py", "--port", "end-of-line.tty"], folder):
        assert process.stdout.readline().startswith("Running")
        yield process


@pytest.fixture(scope="session")
def url(folder: Path, device: subprocess.Popen[str]) -> Iterator[str]:
    """The daemon's address. Its program is `$BLOCKGAUGE`, or `blockgauge` on the PATH."""
    program = os.environ.get("BLOCKGAUGE", "blockgauge")
    for process in running([program, "--config", "end-of-line.toml", "--http", "0", "--state", "state.json"], folder):
        yield next(found[0] for line in process.stdout if (found := re.search(r"http://[\d.]+:\d+", line)))


@pytest.fixture
def spoil(device: subprocess.Popen[str]) -> Iterator[Callable[[str], None]]:
    """Gives the simulated unit a defect, for one test."""

    def say(word: str) -> None:
        print(word, file=device.stdin, flush=True)

    yield say
    say("ok")
