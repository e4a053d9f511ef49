"""Runs a daemon as a child process."""

import os
import re
import shutil
import signal
import subprocess
import sys
import sysconfig
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from ._bench import Bench
from ._errors import BenchError

SHUTDOWN_TIMEOUT = 30

# The daemon gets a process group of its own, so that after Ctrl-C it still takes the commands that make a rig safe.
if sys.platform == "win32":
    CREATION_FLAGS, STOP_SIGNAL = subprocess.CREATE_NEW_PROCESS_GROUP, signal.CTRL_BREAK_EVENT
else:
    CREATION_FLAGS, STOP_SIGNAL = 0, signal.SIGTERM


@contextmanager
def daemon(folder: Path, arguments: Sequence[str], cwd: Path) -> Iterator[Bench]:
    """Starts a daemon with its log in `folder`. By default its state is there too, and it takes a free HTTP port."""
    # The wheel's own program comes first, also if its virtual environment has not been activated.
    program = shutil.which("blockgauge", path=os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()]))
    if program is None:
        raise BenchError("the program blockgauge is not on the PATH")
    given = {argument.partition("=")[0] for argument in arguments}
    defaults = {"--http": "0", "--state": str(folder / "state.json")}
    log_path = folder / "daemon.log"
    with log_path.open("wb") as log:
        process = subprocess.Popen(
            [program, *(f"{flag}={value}" for flag, value in defaults.items() if flag not in given), *arguments],
            cwd=cwd,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=log,
            start_new_session=True,
            creationflags=CREATION_FLAGS,
        )
    with process:
        try:
            assert process.stdout
            address = re.search(r"http://\S+", process.stdout.readline().decode())
            if address is None:
                process.wait(SHUTDOWN_TIMEOUT)
                raise BenchError(f"the daemon did not start: {log_path.read_text('utf-8').strip()}")
            bench = Bench(address[0])
            if (bench.request("api/bench")["recording"] or {}).get("active"):
                # It has resumed a run that was cut off the last time.
                bench.request("api/recording", {"active": False, "verdict": "incomplete", "reason": "it was cut off"})
            yield bench
        finally:
            try:
                process.send_signal(STOP_SIGNAL)
                process.wait(SHUTDOWN_TIMEOUT)
            except (OSError, subprocess.TimeoutExpired):
                process.kill()
