"""What the simulated devices share: a serial port, a lag, a clock, and mishaps typed at the terminal."""

import contextlib
import math
import os
import queue
import sys
import threading
import time
import tty
from collections.abc import Collection, Iterator
from pathlib import Path


class SerialPort:
    """A pseudo-terminal that the daemon opens through the symbolic link `link`."""

    def __init__(self, link: Path) -> None:
        self._device, host = os.openpty()
        tty.setraw(host)
        link.unlink(missing_ok=True)
        link.symlink_to(os.ttyname(host))
        os.set_blocking(self._device, False)
        self._unfinished = b""

    def print(self, line: str) -> None:
        """Sends a line, which is lost if nobody reads the port."""
        with contextlib.suppress(BlockingIOError):
            os.write(self._device, f"{line}\r\n".encode())

    def lines(self) -> list[str]:
        """The lines that have arrived since the last call."""
        with contextlib.suppress(BlockingIOError):
            self._unfinished += os.read(self._device, 4096)
        *lines, self._unfinished = self._unfinished.split(b"\n")
        return [line.decode(errors="replace").strip() for line in lines]


class Lag:
    """A value that follows its goal with a time constant of `seconds`."""

    def __init__(self, seconds: float, value: float = 0.0) -> None:
        self._seconds, self._value, self._time = seconds, value, time.monotonic()

    def follow(self, goal: float) -> float:
        """The value now, if `goal` has applied since the last call."""
        before, self._time = self._time, time.monotonic()
        self._value = goal + (self._value - goal) * math.exp((before - self._time) / self._seconds)
        return self._value


def run(hertz: float, mishaps: Collection[str] = ()) -> Iterator[set[str]]:
    """Yields the present mishaps `hertz` times a second. Typing one starts it, and `ok` ends all."""
    typed: queue.SimpleQueue[str] = queue.SimpleQueue()

    def listen() -> None:
        for line in sys.stdin:
            typed.put(line.strip())

    print("Running. Ctrl-C stops.", flush=True)
    if mishaps:
        print(f"Type {', '.join(mishaps)} or ok, and Enter.", flush=True)
        threading.Thread(target=listen, daemon=True).start()
    present: set[str] = set()
    due = time.monotonic()
    with contextlib.suppress(KeyboardInterrupt):
        while True:
            while not typed.empty():
                word = typed.get()
                present = set() if word == "ok" else present | {word}
            yield present
            due = max(due + 1 / hertz, time.monotonic())
            time.sleep(max(0.0, due - time.monotonic()))
