#!/usr/bin/env python3
"""Sends two waves, fifty times a second. Usage: waves.py [HOST [PORT]]"""

import math
import socket
import sys
import time

host = sys.argv[1] if len(sys.argv) > 1 else "127.0.0.1"
port = int(sys.argv[2]) if len(sys.argv) > 2 else 4025
sender = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)

while True:
    angle = time.monotonic()
    volts, amps = 12 + math.sin(angle), 2 + math.cos(angle)
    line = f"Supply: {volts:.2f} V, Load: {amps:.2f} A"
    sender.sendto(line.encode(), (host, port))
    time.sleep(0.02)
