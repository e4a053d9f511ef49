#!/usr/bin/env python3
"""A vacuum chamber: a controller that answers only when asked, and two 4-20 mA loops by UDP.

The controller answers `PRES?` with a status and the pressure in mbar, and `PUMP?` with 0 (off),
1 (roughing) or 2 (high vacuum). It takes `PUMP ON` and `PUMP OFF`.
"""

import argparse
import random
import socket
from pathlib import Path

from simulated import SerialPort, run

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--port", type=Path, default=Path(__file__).with_suffix(".tty"))
parser.add_argument("--to", type=int, default=4025, help="the daemon's UDP port on loopback")
arguments = parser.parse_args()
port = SerialPort(arguments.port)
sender = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
noise = random.Random(3).gauss

HERTZ = 50
OFF, ROUGHING, HIGH_VACUUM = range(3)


def milliamps(value: float, full_scale: float) -> float:
    return 4 + 16 * value / full_scale + noise(0, 0.01)


pump = OFF
decades = 2.99  # the pressure's logarithm
for tick, mishaps in enumerate(run(HERTZ, ["leak", "wire", "gauge"])):
    goal = 2.99 if pump == OFF else -2.0 if "leak" in mishaps else -6.6
    decades += (goal - decades) * 0.3 / HERTZ
    if pump == ROUGHING and decades < -4.5:
        pump = HIGH_VACUUM

    for line in port.lines():
        if line == "PRES?" and "gauge" in mishaps:
            port.print("3,0.00E+00")  # a sensor error
        elif line == "PRES?":
            port.print(f"0,{10 ** (decades + noise(0, 0.003)):.2E}")
        elif line == "PUMP?":
            port.print(str(pump))
        elif line == "PUMP ON":
            pump = max(pump, ROUGHING)
        elif line == "PUMP OFF":
            pump = OFF

    if tick % 10 == 0:
        water = 0.02 if "wire" in mishaps else milliamps(4.2, full_scale=10)
        wall = milliamps(22 if pump == OFF else 31, full_scale=200)
        sender.sendto(f"water:{water:.3f} wall:{wall:.3f}".encode(), ("127.0.0.1", arguments.to))
