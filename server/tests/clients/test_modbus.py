"""Modbus TCP and RTU, against pymodbus."""

import sys
from pathlib import Path

from support import HOST, Rig, example, free_port

CHAMBER = [sys.executable, Path(__file__).resolve().parent / "chamber.py"]
BUS = """
[[modbus]]
name = "bus"
path = "./bus"
every = "100ms"
read = [
    { name = "first", holding = 0, type = "i16" },
    { name = "second", holding = 0, type = "i16", device = 2 },
    { name = "last", holding = 5 },
    { name = "beyond", holding = 6 },
    { name = "ready", discrete = 1 },
    { name = "door", coil = 3, device = 2 },
    { name = "absent", holding = 0, device = 9 },
]
[[command]]
name = "Open"
to = "bus"
write = { coil = 3, device = 2, value = 0 }
[[command]]
name = "Nowhere"
to = "bus"
write = { holding = 99, type = "f32", value = 1.5 }
"""
DIFFICULT = """
every = "50ms"
device = 3
read = [{ name = "wanted", holding = 5 }, { name = "door", coil = 3 }]
[[command]]
name = "Set"
to = "plc"
write = { holding = 5, value = 42 }
[[command]]
name = "Open"
to = "plc"
write = { coil = 3, value = 0 }
"""


class Modbus(Rig):
    def test_the_chamber_is_read_and_set_and_comes_back(self):
        port = free_port()
        self.start(example("reference/modbus.md").replace("192.0.2.5:502", f"{HOST}:{port}"))
        self.wait_for_detail("chamber", "refuses the connection")
        chamber = self.spawn([*CHAMBER, str(port)])
        self.wait_for(temp=-12.5, wanted=20, watts=1234.5, door=1)
        self.assertEqual(self.channel("temp")["unit"], "°C")
        self.assertEqual(self.command(name="Setpoint", value=-7.5)[0], 200)
        self.wait_for(wanted=-7.5)
        chamber.kill()
        self.until("the loss", lambda: self.source("chamber")["state"] == "lost")
        self.spawn([*CHAMBER, str(port)])
        self.wait_for(wanted=20)

    def test_a_device_that_is_often_busy_and_takes_only_multiple_writes(self):
        port = free_port()
        self.spawn([*CHAMBER, str(port)])
        self.start(f"[[modbus]]\nname = 'plc'\nconnect = {port}{DIFFICULT}")
        self.wait_for(wanted=200, door=1)
        self.assertEqual([self.command(name=name)[0] for name in ("Set", "Open")], [200, 200])
        self.wait_for(wanted=42, door=0)
        self.assertEqual(set(self.history("wanted")), {200, 42})

    def test_a_gateway_without_the_device_makes_a_fault_of_only_its_channels(self):
        port = free_port()
        self.spawn([*CHAMBER, str(port)])
        read = "[{ name = 'absent', holding = 0, device = 4 }, { name = 'wanted', holding = 5 }]"
        self.start(f"[[modbus]]\nname = 'gateway'\nconnect = {port}\nevery = '50ms'\nread = {read}")
        self.until("the fault", lambda: self.channel("absent").get("quality") == "fault")
        self.wait_for_detail("gateway", "exception 11")
        self.wait_for(wanted=200)

    def test_on_a_bus_an_exception_and_a_silent_device_cost_only_their_own_channels(self):
        self.spawn(["socat", "pty,rawer,link=bus", "pty,rawer,link=devices"])
        self.until("the cable", (self.folder / "devices").exists)
        self.spawn([*CHAMBER, str(self.folder / "devices")])
        self.start(BUS)
        self.wait_for(first=-125, second=777, last=200, ready=1, door=1)
        self.until("the fault", lambda: self.channel("beyond").get("quality") == "fault")
        self.wait_for_detail("bus", "illegal data address")
        self.wait_for_detail("bus", "absent (device 9, holding 0): no answer")
        self.until("the write", lambda: self.command(name="Open")[0] == 200)
        self.wait_for(door=0)
        self.until("the refusal", lambda: "illegal data address" in self.command(name="Nowhere")[1])
        self.assertEqual((set(self.history("first")), set(self.history("second"))), ({-125}, {777}))
        self.assertEqual(self.channel("absent"), {})
