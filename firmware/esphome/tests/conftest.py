import contextlib
import itertools
import os
import subprocess
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def program():
    """Builds host.yaml with ESPHome, and returns the program's path."""
    subprocess.run(["esphome", "--quiet", "compile", Path(__file__).with_name("host.yaml")], check=True)
    return Path(os.environ["ESPHOME_DATA_DIR"]) / "build/host-panel/.pioenvs/host-panel/program"


@pytest.fixture
def keep():
    """Returns a function that closes its argument at the end of the test."""
    with contextlib.ExitStack() as stack:
        yield lambda part: stack.enter_context(contextlib.closing(part))


@pytest.fixture
def folders(tmp_path):
    return (tmp_path / str(number) for number in itertools.count())
