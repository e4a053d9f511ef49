"""Prints the frame rate and the traffic of 20 moving gauges, from the real daemon to the component over loopback."""

import contextlib
import math
import random
import tempfile
import time
from pathlib import Path

from rig import KEY, Cable, Daemon, Panel, build_panel, until

GAUGES, SAMPLES_PER_SECOND, WARM_UP, SECONDS = 20, 200, 2, 10
# The length of the message with which a panel confirms a picture.
CONFIRMATION_BYTES = 19


def play(daemon, seconds, hertz, noise):
    """Sends sines that span the scale, with noise of up to 1% either way. Returns the time taken."""
    start = time.monotonic()
    while (now := time.monotonic()) < start + seconds:
        values = (49 + 48 * math.sin(2 * math.pi * hertz * now + n) + 2 * noise.random() for n in range(GAUGES))
        daemon.send("".join(f"gauge{n}:{value:.2f}\n" for n, value in enumerate(values)))
        time.sleep(1 / SAMPLES_PER_SECOND)
    return now - start


def measure(program, hertz):
    with contextlib.ExitStack() as stack:
        folder, noise = Path(stack.enter_context(tempfile.TemporaryDirectory())), random.Random(1)
        panel = stack.enter_context(contextlib.closing(Panel(program, folder / "panel", (320, 240))))
        cable = stack.enter_context(contextlib.closing(Cable(panel.port)))
        bench = f"channel = [{{ name = '*', min = 0, max = 100 }}]\n[[lcd]]\nconnect = '127.0.0.1:{cable.port}'\n"
        daemon = stack.enter_context(contextlib.closing(Daemon(folder / "daemon", f"{bench}key = '{KEY}'")))
        until("the link", lambda: "is linked" in daemon.log())
        play(daemon, WARM_UP, hertz, noise)
        assert daemon.get("/screen.txt").count(b"gauge") == GAUGES

        sent, confirmed = bytearray(), bytearray()
        cable.to_panel = lambda data: sent.extend(data) or data
        cable.to_daemon = lambda data: confirmed.extend(data) or data
        seconds = play(daemon, SECONDS, hertz, noise)
        frames, kilobytes = len(confirmed) / CONFIRMATION_BYTES, len(sent) / 1000
        print(f"{hertz} Hz sines: {frames / seconds:.1f} frames/s, {kilobytes / seconds:.1f} kB/s")


if __name__ == "__main__":
    program = build_panel()
    for hertz in [0.1, 0.5, 2]:
        measure(program, hertz)
