#!/usr/bin/env python3
"""A thermal chamber on Modbus TCP. It is far quicker than a real one.

Its holding registers are 0, the temperature, and 1, the setpoint, both in tenths of a degree; and 2, which switches it on.
"""

import argparse
import random
import socketserver
import struct
import threading

from simulated import Lag, run

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--port", type=int, default=5020, help="its TCP port on loopback")
noise = random.Random(4).gauss

ROOM = 22.0
TEMPERATURE, SETPOINT, SWITCH = range(3)
READ, WRITE = 3, 6
registers = [round(10 * ROOM), round(10 * ROOM), 0]


class Modbus(socketserver.StreamRequestHandler):
    """Serves the two functions that read registers and write one."""

    def handle(self) -> None:
        while len(request := self.rfile.read(12)) == 12:
            transaction, _, _, device, function, address, number = struct.unpack(">3H2BHh", request)
            if function == READ:
                answer = struct.pack(f">2B{number}h", READ, 2 * number, *registers[address : address + number])
            elif function == WRITE:
                registers[address], answer = number, request[7:]
            else:
                answer = bytes([function | 0x80, 1])
            self.wfile.write(struct.pack(">3HB", transaction, 0, 1 + len(answer), device) + answer)


class Server(socketserver.ThreadingTCPServer):
    allow_reuse_address = daemon_threads = True


server = Server(("127.0.0.1", parser.parse_args().port), Modbus)
threading.Thread(target=server.serve_forever, daemon=True).start()
air = Lag(seconds=0.3, value=ROOM)
for mishaps in run(hertz=50, mishaps=["weak"]):
    goal = registers[SETPOINT] / 10 if registers[SWITCH] else ROOM
    if "weak" in mishaps:
        goal = min(goal, 50.0)
    registers[TEMPERATURE] = round(10 * (air.follow(goal) + noise(0, 0.05)))
