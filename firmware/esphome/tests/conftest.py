import contextlib
import itertools

import pytest
from rig import build_panel


@pytest.fixture(scope="session")
def program():
    return build_panel()


@pytest.fixture
def keep():
    """Returns a function that closes its argument at the end of the test."""
    with contextlib.ExitStack() as stack:
        yield lambda part: stack.enter_context(contextlib.closing(part))


@pytest.fixture
def folders(tmp_path):
    return (tmp_path / str(number) for number in itertools.count())
