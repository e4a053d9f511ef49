"""The Python client, and the routes that it needs, against a real daemon."""

import json
import math
import re
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import numpy as np
from blockgauge import Bench, BenchError, WaitTimeout
from support import BINARY, EXAMPLES, HOST, ROOT, Rig, free_port

BENCH = """
record = "runs"
command = [{{ name = "Load", to = "{host}:{port}", send = "LOAD {{value}}", value = {{ min = 0, max = 3 }} }}]
channel = [
    {{ name = "leak", unit = "mA", alarm_high = 0.5 }},
    {{ name = "power", expr = "volts * max(amps.*)", alarm_high = 10, optional = true }},
    {{ name = "cell.*", alarm_low = 3, optional = true }},
    {{ name = "watchdog", stale_after = "50ms" }},
]

[[test]]
name = "supply"
fields = ["lot"]
finally = [{{ command = "Load", value = 0 }}]

[[test.step]]
name = "on"
send = {{ command = "Load", value = 2 }}
until = "leak > 0"
timeout = "60s"
measure = [{{ name = "start-up", take = "wait", high = 60 }}]
"""


class Client(Rig):
    def setUp(self):
        super().setUp()
        self.device = self.enterContext(socket.socket(socket.AF_INET, socket.SOCK_DGRAM))
        self.device.bind((HOST, 0))
        self.device.settimeout(60)
        self.start(BENCH.format(host=HOST, port=self.device.getsockname()[1]))
        self.url = f"http://{HOST}:{self.http}"
        self.bench = Bench(self.url)
        self.pool = self.enterContext(ThreadPoolExecutor())

    def assert_verdict(self, run, verdict, reason=""):
        self.assertEqual(run.verdict, verdict, run)
        self.assertIn(reason, run.reason)
        checked = subprocess.run(
            [BINARY, "check", "--config", "bench.toml", f"runs/{run.id}.events.jsonl"],
            cwd=self.folder,
            capture_output=True,
            text=True,
            check=False,
        )
        self.assertIn(verdict.upper(), checked.stdout + checked.stderr)

    def begin_wait(self, until):
        """Returns a connection whose wait is on the bench."""
        peer = self.enterContext(socket.create_connection((HOST, self.http), 60))
        body = json.dumps({"until": until, "timeout": "1h"})
        head = f"POST /api/wait HTTP/1.0\r\nHost: {HOST}\r\nContent-Length: {len(body)}\r\n\r\n"
        peer.sendall((head + body).encode())
        stream = self.enterContext(peer.makefile("rb"))
        self.assertIn(b" 200 ", stream.readline())
        while stream.readline().strip():
            pass
        return peer, stream

    def test_values_stay_fresh_for_their_run_and_no_longer(self):
        with self.bench.run("SN-1") as run:
            time.sleep(1.2)
            # At this pace, a sender's value would be stale after 3 s.
            for _ in range(20):
                self.bench.send({"amps.a": 1, "cell.1": 3.3}, leak=0.02, volts=5, watchdog=1)
            time.sleep(3.2)
            self.assertEqual([self.bench.read(it) for it in ("leak", "power", "watchdog")], [0.02, 5, None])
            self.bench.send({"amps.a": 1.25})
        self.assert_verdict(run, "pass")
        self.assertIn("6.25", run.csv())
        self.assertIsNone(self.bench.read("leak"))
        self.assertIsNone(self.bench.read("power"))
        with self.bench.run("SN-2") as second:
            self.bench.send(other=1)
        self.assert_verdict(second, "incomplete", "leak")

    def test_a_sender_that_shares_the_channel_still_has_gaps(self):
        for posts_first in (True, False):
            with self.bench.run(f"{posts_first}") as run:
                if posts_first:
                    self.bench.send(leak=0.02)
                for _ in range(20):
                    self.send("leak: 0.03")
                    time.sleep(0.01)
                time.sleep(1.5)
                if not posts_first:
                    self.bench.send(leak=0.02)
            self.assert_verdict(run, "incomplete", "leak")

    def test_each_run_has_exactly_its_own_values(self):
        for number in range(6):
            leak = 0.1 + number % 2
            with self.bench.run("same name") as run:
                self.bench.send(leak=leak)
            self.assertEqual(run.verdict, "fail" if number % 2 else "pass")
            self.assertEqual([row.split(",")[1] for row in run.csv().splitlines()[1:]], [str(leak)])
            self.assertIn("same name", run.report())

    def test_kinds_of_value(self):
        sent = {"a.b c": np.float32(0.5), "=on": True, "NA": 0.1 + 0.2, "nan": math.nan, "values": np.int64(3)}
        with self.bench.run() as run:
            self.bench.send(sent, leak=(20, "µA"), none=None)
            expected = {**sent, "nan": None, "none": None, "leak": 0.02}
            self.assertEqual({name: self.bench.read(name) for name in expected}, expected)
        self.assert_verdict(run, "pass")
        since = datetime.now(UTC) - timedelta(minutes=1)
        table = self.bench.history("=on", "NA", "nan", "leak", since=since).set_index("channel")
        np.testing.assert_array_equal(table.value[["=on", "NA", "nan", "leak"]], [1, 0.1 + 0.2, math.nan, 0.02])
        self.assertEqual((table.unit["leak"], table.time.min() > since), ("mA", True))
        self.assertEqual(len(self.bench.history("leak", since="2h", until="1h")), 0)
        before = table.time.min() - timedelta(seconds=1)
        for time_or_age in [before, before.isoformat(), timedelta(hours=1)]:
            self.assertEqual(len(self.bench.history("leak", since=time_or_age)), 1)
        for value, verdict in ((math.inf, "fail"), (math.nan, "incomplete")):
            with self.bench.run("SN-1") as run:
                self.bench.send(leak=value)
            self.assert_verdict(run, verdict, "leak")

    def test_bad_values_are_refused_whole(self):
        for values, cause in (
            ({"power": 1}, "power: that channel is computed"),
            ({"": 1}, "1 to 128 bytes"),
            ({"x" * 129: 1}, "1 to 128 bytes"),
            ({"a\nb": 1}, "control character"),
            ({"a": (1, "u" * 17)}, "1 to 16 bytes"),
            ({f"name{n}": n for n in range(9000)}, "65536 bytes"),
        ):
            self.assertRaisesRegex(BenchError, cause, self.bench.send, values, good=1)
        self.assertRaisesRegex(TypeError, "a cannot be '1'", self.bench.send, a="1")
        self.assertRaisesRegex(BenchError, "write a number", self.bench.request, "api/samples", {"values": {"a": "1"}})
        self.assertRaisesRegex(BenchError, "no channel", self.bench.read, "good")
        self.assertRaisesRegex(BenchError, "kg cannot be converted", self.bench.send, leak=(1, "kg"))

    def test_an_exception_ends_the_run(self):
        for error, verdict in ((ValueError("\udc80" + "😀" * 99999), "fail"), (KeyboardInterrupt(), "incomplete")):
            with self.assertRaises(type(error)), self.bench.run("SN-1") as run:
                self.bench.send(leak=0.1)
                raise error
            self.assert_verdict(run, verdict, type(error).__name__)
        with self.assertWarnsRegex(UserWarning, "could not be stopped"), self.assertRaises(KeyError), self.bench.run():
            self.daemon.kill()
            self.daemon.wait()
            raise KeyError

    def test_clients_do_not_share_a_run(self):
        other = Bench(self.url)
        with self.bench.run("SN-1") as first:
            self.bench.send(leak=0.1)
            for name in ("SN-1", "SN-2", None):
                self.assertRaisesRegex(BenchError, '"SN-1" is being recorded', other.run, name)
            other.request("api/recording", {"active": False})
            second = other.run("SN-1")
            self.assertRaisesRegex(BenchError, "not being recorded", self.bench.send, leak=9)
        self.assertEqual(first.verdict, "incomplete")
        other.send(leak=0.1)
        second.stop()
        self.assert_verdict(second, "pass")

    def test_the_run_of_a_killed_script_ends(self):
        script = f"import os, blockgauge\nwith blockgauge.Bench({self.url!r}).run() as run:\n    os._exit(0)"
        subprocess.run([sys.executable, "-c", script], check=True)
        run = self.until("the verdict", lambda: (run := self.get("/api/runs")[0])["verdict"] and run)
        self.assertEqual(run["verdict"], "incomplete")
        self.assertIn("its script ended", run["reason"])

    def test_an_acknowledged_alarm_of_a_posted_value_keeps_no_test_from_starting(self):
        with self.bench.run():
            self.bench.send(leak=9)
        self.assertRaisesRegex(BenchError, "active alarm", self.bench.test, "supply")
        self.bench.acknowledge()
        self.assertIn("id", self.bench.request("api/tests/start", {"test": "supply", "fields": {"lot": "1"}}))

    def test_a_run_keeps_its_id_through_a_restart(self):
        run = self.bench.run("SN-1", timeout=600)
        self.daemon.terminate()
        self.daemon.wait()
        self.start(None, "--config", "bench.toml")
        bench = Bench(f"http://{HOST}:{self.http}")
        self.until("the run", lambda: bench.request("api/recording", {"active": True}).get("id"))
        bench.request("api/samples", {"values": {"leak": 9}, "run": run.id})
        stopped = bench.request("api/recording", {"active": False, "run": run.id})
        self.assertEqual((stopped["id"], stopped["verdict"]), (run.id, "fail"))

    def test_a_wait_sees_one_sample_among_many(self):
        _, stream = self.begin_wait("volts > 4.9")
        self.send("volts: 1\n" * 50 + "volts: 5\n" + "volts: 1\n" * 50)
        waited = json.load(stream)
        self.assertEqual((waited["met"], waited["values"]), (True, {"volts": 1}))

    def test_a_wait_counts_values_from_after_the_last_command(self):
        self.send("volts: 5")
        self.bench.wait("volts > 4.9", timeout=60)
        self.bench.command("Load", 1.5)
        self.assertEqual(self.device.recv(99), b"LOAD 1.5")
        with self.assertRaisesRegex(WaitTimeout, "volts > 4.9 was not true within 0.1 s; volts"):
            self.bench.wait("volts > 4.9", timeout=0.1)
        self.assertRaisesRegex(WaitTimeout, "typo has no value", self.bench.wait, "typo", 0)
        self.assertRaisesRegex(BenchError, "`until`", self.bench.wait, "volts >", 1)
        self.assertRaisesRegex(BenchError, "7 days", self.bench.wait, "volts", 1e6)
        self.assertRaisesRegex(ValueError, "finite", self.bench.wait, "volts", math.nan)

    def test_waits_are_limited_and_end_with_their_connections(self):
        waits = [self.begin_wait("never") for _ in range(64)]
        self.assertRaisesRegex(BenchError, "64 requests", self.bench.wait, "1", 0)
        self.assertEqual(waits[0][1].readline(), b"\n")
        waits[0][0].shutdown(socket.SHUT_RDWR)

        def is_admitted():
            try:
                return self.bench.wait("1", 0) == 0
            except BenchError:
                return False

        self.until("room", is_admitted)

    def test_a_test_gives_its_measurements(self):
        testing = self.pool.submit(self.bench.test, "supply", "SN-43", {"lot": "7"})
        self.assertEqual(self.device.recv(99), b"LOAD 2")
        self.send("leak: 0.1")
        run = testing.result(60)
        self.assertEqual([(it["name"], it["result"]) for it in run.measurements], [("start-up", "pass")])
        self.assertEqual((run.name, self.device.recv(99)), ("SN-43", b"LOAD 0"))

    def test_ctrl_c_aborts_a_test(self):
        script = f"""
import signal, blockgauge
signal.signal(signal.SIGINT, signal.default_int_handler)
blockgauge._bench.time.sleep = lambda _: signal.raise_signal({int(signal.SIGINT)})
blockgauge.Bench({self.url!r}).test("supply")
"""
        ended = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)
        self.assertIn("KeyboardInterrupt", ended.stderr)
        self.assertIsNone(self.get("/api/tests")["running"])
        self.assertEqual(self.get("/api/runs")[0]["verdict"], "incomplete")


class Access(Rig):
    def test_a_token_and_a_proxy_path(self):
        self.start('record = "runs"', "--token", "s3cret")
        self.assertRaisesRegex(BenchError, "token", Bench(f"http://{HOST}:{self.http}").send, a=1)
        location = (ROOT / "docs/examples/deploy/nginx.conf").read_text().replace("4025", str(self.http))
        port = free_port()
        folders = "".join(f"{it}_temp_path .;" for it in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        (self.folder / "nginx.conf").write_text(
            f"daemon off; master_process off; pid nginx.pid; events {{}}\n"
            f"http {{ access_log off; {folders} server {{ listen {HOST}:{port};\n{location} }} }}"
        )
        self.spawn(["/usr/sbin/nginx", "-p", self.folder, "-c", "nginx.conf", "-e", "stderr"])
        self.until("nginx", (self.folder / "nginx.pid").exists)
        bench = Bench(f"http://{HOST}:{port}/bench/?token=s3cret")
        with bench.run("SN-1") as run:
            bench.send(a=1)
            bench.wait("a == 1", 60)
        self.assertEqual(run.report_url, f"http://{HOST}:{port}/bench/api/runs/{run.id}/report")
        self.assertIn("SN-1", run.report())
        self.assertNotIn("s3cret", f"{bench} {run}")
        self.assertRaisesRegex(BenchError, "answered 404", Bench(f"http://{HOST}:{port}").send, a=1)


class Guide(Rig):
    def test_its_example_runs_on_the_simulated_rig(self):
        rig = [sys.executable, EXAMPLES / "rigs/end-of-line.py", "--port", "end-of-line.tty"]
        self.spawn(rig, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL)
        self.start((EXAMPLES / "rigs/end-of-line.toml").read_text())
        self.until("the fixture", lambda: self.channel("volts")["count"])
        operator = Bench(f"http://{HOST}:{self.http}")
        operator.command("Power on")
        operator.wait("volts > 4.9", 60)

        code = re.search(r"```python\n(.*?)```", (ROOT / "docs/guides/python.md").read_text(), re.DOTALL)[1]
        *statements, measurements, history = code.replace("4025", str(self.http)).splitlines()
        names = {}
        exec("\n".join(statements), names)  # noqa: S102
        testing = self.enterContext(ThreadPoolExecutor()).submit(eval, measurements, names)
        question = self.until("the question", lambda: (self.get("/api/tests")["running"] or {}).get("question"))
        operator.request("api/tests/answer", {"question": question["number"], "yes": True})
        self.assertEqual([it["at"] for it in testing.result(60) if it["name"] == "output"], [0.5, 1, 1.5, 2])
        self.assertAlmostEqual(eval(history, names).value.max(), 5.02, delta=0.03)


class MainJob(Rig):
    def test_the_main_job(self):
        subprocess.run([sys.executable, ROOT / "server/tests/main_job.py", BINARY], check=True, capture_output=True)
