#!/usr/bin/env python3
"""A fixture with a 5 V supply in it: prints volts and amps at 100 Hz.

It takes `POWER <0 or 1>`, `LOAD <amps>` and `SHORT`. The next `LOAD` ends a short circuit.
"""

import argparse
import random
from pathlib import Path

from simulated import Lag, SerialPort, run

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--port", type=Path, default=Path(__file__).with_suffix(".tty"))
port = SerialPort(parser.parse_args().port)
noise = random.Random(1).gauss

is_on = is_shorted = False
load = 0.0
source = Lag(seconds=0.05)
for mishaps in run(hertz=100, mishaps=["dead", "leak", "ripple", "sag", "unlimited"]):
    for line in port.lines():
        match line.split():
            case ["POWER", state]:
                is_on = state == "1"
            case ["LOAD", value]:
                load, is_shorted = float(value), False
            case ["SHORT"]:
                is_shorted = True
    volts = source.follow(5.02 if is_on and "dead" not in mishaps else 0.0)
    amps = 0.0
    if volts > 1 and is_shorted:
        volts, amps = 0.12, 3.6 if "unlimited" in mishaps else 2.4
    elif volts > 1:
        amps = load + (0.04 if "leak" in mishaps else 0.002)
        volts -= amps * (0.11 if "sag" in mishaps else 0.03)
    volts += noise(0, 0.04 if "ripple" in mishaps else 0.003)
    port.print(f"volts:{volts:.3f} amps:{amps + noise(0, 0.0005):.4f}")
