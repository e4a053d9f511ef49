#!/usr/bin/env python3
"""A battery monitor: sends 16 cell voltages, 4 temperatures and the current as JSON by UDP.

A whole cycle of charge, rest and discharge takes three minutes here.
"""

import argparse
import itertools
import json
import random
import socket

from simulated import run

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--to", type=int, default=4025, help="the daemon's UDP port on loopback")
daemon = ("127.0.0.1", parser.parse_args().to)
sender = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
noise = random.Random(2).gauss

HERTZ = 2
REST, CHARGE, DISCHARGE = range(3)
AMPS = {REST: 0.0, CHARGE: 20.0, DISCHARGE: -20.0}
SECONDS = [(CHARGE, 70), (REST, 20), (DISCHARGE, 70), (REST, 20)]
phases = itertools.cycle([phase for phase, length in SECONDS for _ in range(length * HERTZ)])

offsets = [noise(0, 0.008) for _ in range(16)]
charge = 0.15
for mishaps in run(HERTZ, ["weak", "hot", "probe", "silent"]):
    phase = next(phases)
    amps = AMPS[phase]
    charge += amps / 20 * 0.01 / HERTZ
    cells = [3.15 + 0.3 * charge + 0.002 * amps + offset + noise(0, 0.001) for offset in offsets]
    temps = [25 + probe + 8 * charge + noise(0, 0.05) for probe in range(4)]
    if "weak" in mishaps:
        cells[11] = 2.45
    if "hot" in mishaps:
        temps[2] = 58.0
    if "probe" in mishaps:
        temps[0] = -127.0  # what a DS18B20's library reads once its wire is off
    record = {
        "cell": [round(volts, 3) for volts in cells],
        "temp": [round(celsius, 1) for celsius in temps],
        "amps": round(amps + noise(0, 0.03), 2),
        "phase": phase,
    }
    if "silent" not in mishaps:
        sender.sendto(json.dumps(record).encode(), daemon)
