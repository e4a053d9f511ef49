"""Unchanged public clients, and the manual's senders, against the real daemon."""

import subprocess
import sys
from pathlib import Path

import statsd
from datadog.dogstatsd import DogStatsd
from influxdb_client import Point
from support import EXAMPLES, HOST, Rig

HERE = Path(__file__).resolve().parent
SENDERS = EXAMPLES / "senders"


class Bench(Rig):
    def setUp(self):
        super().setUp()
        self.start(None, "--stdin")

    def channels_with(self, name):
        self.until(name, lambda: self.channel(name))
        self.assertEqual(self.get("/api/stats")["rejected"], 0)
        return {each["name"]: each for each in self.get("/api/channels")}

    def assert_values(self, expected):
        self.send("end:1")
        channels = self.channels_with("end")
        del channels["end"]
        values = {name: channel["value"] for name, channel in channels.items()}
        self.assertEqual(values, expected)
        return channels


class PublicClients(Bench):
    def test_statsd(self):
        client = statsd.StatsClient(HOST, self.port, prefix="rig")
        self.addCleanup(client.close)
        client.gauge("queue", 20)
        client.gauge("queue", 5, delta=True)
        client.gauge("queue", -3, delta=True)
        client.gauge("freezer", -18)
        client.gauge("freezer", -19.5)
        client.incr("cycles", 5)
        client.decr("cycles")
        client.timing("lag", 320)
        client.set("users", "ada")
        with client.pipeline() as pipeline:
            pipeline.gauge("a", 1e-7)
            pipeline.gauge("b", -2)
        channels = self.assert_values(
            {
                "rig.queue": 22,
                "rig.freezer": -19.5,
                "rig.cycles": 4,
                "rig.lag": 320,
                "rig.a": 1e-7,
                "rig.b": -2,
            }
        )
        freezer = channels["rig.freezer"]
        self.assertEqual((freezer["count"], freezer["max"]), (2, -18))

    def test_datadog(self):
        client = DogStatsd(
            HOST,
            self.port,
            constant_tags=["bay:2"],
            container_id="83c0a99c",
            disable_telemetry=True,
        )
        self.addCleanup(client.close_socket)
        client.gauge("volts", 3.3, tags=["rail:core", "spare"])
        client.gauge("offset", -1)
        client.gauge("offset", -2.5)
        client.gauge_with_timestamp("level", 7, timestamp=1700000000)
        client.gauge("broken", float("nan"))
        client.increment("cycles", 3)
        client.decrement("cycles")
        client.event("Trip", "amps: 16\nreset it", alert_type="warning")
        client.service_check("relay", client.WARNING, message="worn: 5")
        client.set("users", 42)
        with client:
            client.histogram("size", 12)
            client.distribution("spread", 0.25)
            client.timing("lag", 8)
        self.assert_values(
            {
                "volts.2.core.spare": 3.3,
                "offset.2": -2.5,
                "level.2": 7,
                "broken.2": None,
                "cycles.2": 2,
                "size.2": 12,
                "spread.2": 0.25,
                "lag.2": 8,
            }
        )

    def test_influxdb_client(self):
        oven = Point("oven").tag("zone", "top").tag("bench", "b2")
        oven.field("temp", 180.5).field("step", 3).field("door", False)
        cell = Point("load cell").tag("rig", "north, bay=1").time(1700000000 * 10**9)
        cell.field("peak force", -8.8e-5).field("note", 'set x=5, "go": 7|g \\')
        self.send("\n".join(point.to_line_protocol() for point in [oven, cell]))
        self.assert_values(
            {
                "oven.b2.top.temp": 180.5,
                "oven.b2.top.step": 3,
                "oven.b2.top.door": 0,
                "load cell.north, bay=1.peak force": -8.8e-5,
            }
        )


class Senders(Bench):
    def assert_shows(self, name, low, high, unit):
        channel = self.channels_with(name)[name]
        self.assertTrue(low <= channel["value"] <= high, channel)
        self.assertEqual(channel["unit"], unit)

    def test_shell(self):
        self.spawn([SENDERS / "disk.sh", HOST, str(self.port)])
        self.assert_shows("Disk", 0, 100, "%")

    def test_python(self):
        self.spawn([SENDERS / "waves.py", HOST, str(self.port)])
        self.assert_shows("Supply", 11, 13, "V")
        self.assert_shows("Load", 1, 3, "A")

    def test_arduino(self):
        sketch, core = self.folder / "knob", HERE / "boards/arduino.cpp"
        subprocess.run(["c++", "-I", SENDERS / "knob", core, "-o", sketch], check=True)
        self.spawn([sketch], stdout=self.daemon.stdin)
        self.assert_shows("Knob", 2.5, 2.5, "V")

    def test_micropython(self):
        self.spawn(
            [sys.executable, "-u", SENDERS / "pico.py"],
            stdout=self.daemon.stdin,
            env={"PYTHONPATH": str(HERE / "boards"), "PYTHONUTF8": "1"},
        )
        self.assert_shows("Chip", 27, 27, "°C")
