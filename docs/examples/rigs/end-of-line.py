#!/usr/bin/env python3
"""A fixture that tests a 5 V supply: prints its step, volts and amps at 50 Hz.

It takes `STEP <0 to 3>`: off, no load, a load of 1 A, and a short circuit.
"""

import argparse
import random
from pathlib import Path

from simulated import SerialPort, run

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--port", type=Path, default=Path(__file__).with_suffix(".tty"))
port = SerialPort(parser.parse_args().port)
noise = random.Random(1).gauss

step = 0
for mishaps in run(hertz=50, mishaps=["sag", "leak", "unlimited"]):
    for line in port.lines():
        match line.split():
            case ["STEP", "0" | "1" | "2" | "3" as number]:
                step = int(number)
    volts, amps = [
        (0.0, 0.0),
        (5.01, 0.04 if "leak" in mishaps else 0.002),
        (4.6 if "sag" in mishaps else 4.92, 1.0),
        (0.12, 1.9 if "unlimited" in mishaps else 1.3),
    ][step]
    port.print(f"step:{step} volts:{volts + noise(0, 0.004):.3f} amps:{amps + noise(0, 0.0005):.4f}")
