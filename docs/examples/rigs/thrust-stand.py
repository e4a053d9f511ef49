#!/usr/bin/env python3
"""An Arduino on a motor thrust stand: prints load-cell counts, volts, amps and rpm at 80 Hz.

It takes `T <percent>` and `STOP`. At full throttle the motor draws too much current.
"""

import argparse
import random
from pathlib import Path

from simulated import Lag, SerialPort, run

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--port", type=Path, default=Path(__file__).with_suffix(".tty"))
port = SerialPort(parser.parse_args().port)
noise = random.Random(1).gauss

COUNTS_PER_GRAM = 420
# The load cell has drifted by 35 g since it was calibrated.
COUNTS_AT_REST = 84_000 + 35 * COUNTS_PER_GRAM

throttle = 0.0
rotor = Lag(seconds=0.08)
port.print("Thrust stand ready")
for _ in run(hertz=80):
    for line in port.lines():
        match line.split():
            case ["T", percent] if percent.isdigit():
                throttle = min(int(percent), 100) / 100
            case ["STOP"]:
                throttle = 0.0
    speed = rotor.follow(throttle)
    grams = 1800 * speed**2 + noise(0, 0.5 + 25 * speed)
    amps = 38 * speed**3 * noise(1, 0.01)
    volts = 16.6 - 0.045 * amps + noise(0, 0.005)
    counts = COUNTS_AT_REST + grams * COUNTS_PER_GRAM
    port.print(f"{counts:.0f},{volts:.2f},{amps:.2f},{14_000 * speed * noise(1, 0.002):.0f}")
