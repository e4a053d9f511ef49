"""A test's measurements and envelopes, against numpy on the samples that were recorded."""

import json
import random
import socket
import subprocess
import threading
import time
from datetime import datetime
from typing import Any
from xml.etree import ElementTree

import numpy as np
import pandas as pd
from support import BINARY, HOST, Rig, fetch

TAKES = {
    "mean": lambda _, values: np.mean(values),
    "min": lambda _, values: np.min(values),
    "max": lambda _, values: np.max(values),
    "range": lambda _, values: np.ptp(values),
    "rms": lambda _, values: np.sqrt(np.mean(values**2)),
    "stddev": lambda _, values: np.std(values),
    "first": lambda _, values: values[0],
    "last": lambda _, values: values[-1],
    "integral": lambda seconds, values: np.trapezoid(values, seconds),
}
EXPRESSIONS = {"volts": "volts", "power": "volts * amps"}
MEASURES = ",\n".join(
    f'{{ name = "{name} {take}", of = "{of}", take = "{take}" }}' for name, of in EXPRESSIONS.items() for take in TAKES
)
BENCH = f"""
max_gap = "never"
[record]
dir = "runs"
[[channel]]
name = "volts"
unit = "V"
[[test]]
name = "t"
[[test.step]]
name = "first"
settle = "100ms"
hold = "430ms"
measure = [{MEASURES}]
[[test.step]]
name = "second"
hold = "250ms"
measure = [{{ name = "output", of = "volts", take = "mean", low = 900, high = 1100 }}]
"""


class Measurements(Rig):
    def begin(self, batch: int) -> None:
        """Starts a device that samples at 200 Hz. It sends `batch` samples at a time, with their times if several."""
        self.start(BENCH)
        self.offset, stop, chance = 0.0, threading.Event(), random.Random(batch)

        def device() -> None:
            with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as sender:
                lines: list[str] = []
                while not stop.wait(0.005):
                    volts, amps = 1000 + self.offset + chance.uniform(-0.01, 0.01), chance.uniform(1, 2)
                    stamp = f"{time.monotonic_ns() // 1_000_000}:" if batch > 1 else ""
                    lines.append(
                        f">volts:{stamp}{volts!r}\n>amps:{stamp}{amps!r}\n"
                        if stamp
                        else f"volts:{volts!r},amps:{amps!r}\n"
                    )
                    if len(lines) == batch:
                        sender.sendto("".join(lines).encode(), (HOST, self.port))
                        lines.clear()

        thread = threading.Thread(target=device)
        thread.start()
        self.addCleanup(thread.join)
        self.addCleanup(stop.set)
        self.until("samples", lambda: self.channel("amps").get("count", 0) > 2 * batch)

    def post(self, path: str, **body: Any) -> tuple[int, Any]:
        status, text = fetch(self.http, path, json.dumps(body).encode())
        return status, json.loads(text)

    def run_test(self, name: str) -> dict[str, Any]:
        status, started = self.post("/api/tests/start", test="t", name=name)
        self.assertEqual(status, 200, started)
        self.until("the end", lambda: self.get("/api/tests")["running"] is None)
        self.until("the verdict", lambda: self.get(f"/api/runs/{started['id']}").get("verdict"))
        return self.get(f"/api/runs/{started['id']}")

    def check(self, run: dict[str, Any], *flags: str, config: str = "bench.toml") -> subprocess.CompletedProcess[str]:
        command = [BINARY, "check", "--config", config, f"runs/{run['id']}.events.jsonl", *flags]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)

    def first_hold(self, run: dict[str, Any]) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        """Returns the seconds and the values of the recorded samples whose own times are in the first hold."""
        events = map(json.loads, (self.folder / f"runs/{run['id']}.events.jsonl").read_text().splitlines())
        hold = next(event for event in events if event.get("event") == "hold_began")
        self.until("the Parquet files", lambda: not any(self.folder.glob(f"runs/{run['id']}.*.csv")))
        rows = pd.concat(map(pd.read_parquet, sorted(self.folder.glob(f"runs/{run['id']}.*.parquet"))))
        rows["seconds"] = (rows["time"] - datetime.fromisoformat(hold["time"])) / pd.Timedelta(1, "us") / 1e6
        rows = rows[(rows["seconds"] >= 0) & (rows["seconds"] < hold["seconds"])]
        volts, amps = (rows[rows["channel"] == name] for name in ("volts", "amps"))
        values = {"volts": volts["value"].to_numpy(), "power": volts["value"].to_numpy() * amps["value"].to_numpy()}
        return volts["seconds"].to_numpy(), values

    def compare_with_numpy(self, batch: int, names: list[str]) -> dict[str, Any]:
        self.begin(batch)
        run = self.run_test("SN-1")
        seconds, values = self.first_hold(run)
        found = {each["name"]: each for each in run["measurements"]}
        for name in names:
            for take, figure in TAKES.items():
                np.testing.assert_allclose(found[f"{name} {take}"]["value"], figure(seconds, values[name]), rtol=1e-9)
        self.assertEqual(
            [found[name]["unit"] for name in ("volts rms", "volts integral", "power max")], ["V", "V·s", None]
        )
        return run

    def test_late_batches_with_the_senders_clock(self) -> None:
        self.compare_with_numpy(batch=37, names=["volts"])

    def test_a_recording_gives_the_same_results_and_can_try_other_limits(self) -> None:
        run = self.compare_with_numpy(batch=1, names=list(EXPRESSIONS))
        checked = self.check(run, "--junit", "out.xml")
        self.assertEqual((run["verdict"], checked.returncode), ("pass", 0), checked.stdout)
        cases = {case.get("name"): case for case in ElementTree.parse(self.folder / "out.xml").iter("testcase")}
        for each in run["measurements"]:
            value = cases[f"{each['step']}: {each['name']}"].findtext("system-out", "").split()[0]
            np.testing.assert_allclose(float(value), each["value"], rtol=1e-6)
        (self.folder / "other.toml").write_text(BENCH.replace("high = 1100", "high = 999"))
        checked = self.check(run, config="other.toml")
        self.assertEqual(checked.returncode, 1)
        self.assertRegex(checked.stdout, r"second +output .* FAIL: 1000 V, above 999")

    def test_an_envelope_judges_later_runs_and_travels_with_their_recordings(self) -> None:
        self.begin(batch=1)
        good = self.run_test("good")
        self.offset = 5.0
        early = self.run_test("early")
        recipe = {"test": "t", "runs": [good["id"]], "channels": ["volts"], "margin": 1}
        trials = self.post("/api/envelopes", **recipe, preview=True)[1]["preview"]["trials"]
        self.assertEqual([trial["name"] for trial in trials if trial["failure"]], ["early"])
        self.assertIsNone(self.get("/api/tests")["tests"][0]["envelope"])

        file = self.folder / self.post("/api/envelopes", **recipe)[1]["file"]
        band = pd.read_csv(file).query("step == 'first'")
        volts = self.first_hold(good)[1]["volts"]
        np.testing.assert_allclose(
            [band["low"].min(), band["high"].max()], [volts.min() - 1, volts.max() + 1], atol=0.002
        )
        late = self.run_test("late")
        self.assertRegex(late["reason"], r"^first: envelope of volts: [34][.\d]* V above the band at ")
        self.assertEqual([self.check(run).returncode for run in (good, early)], [0, 1])

        band.to_csv(file, sep=";", decimal=",", index=False, encoding="utf-16")
        self.offset = 0.0
        self.until("the good value", lambda: self.channel("volts")["value"] < 1001)
        self.assertEqual(self.run_test("saved again")["verdict"], "pass")
        file.unlink()
        status, refusal = self.post("/api/tests/start", test="t", name="none")
        self.assertEqual(status, 409)
        self.assertIn(file.name, refusal["error"])
        self.assertIn("above the band", self.check(late).stdout)
        self.assertIn("was not applied", self.check(good).stdout)
        self.assertEqual(self.post("/api/envelopes/remove", test="t")[0], 200)
        self.assertEqual(self.run_test("without")["verdict"], "pass")
