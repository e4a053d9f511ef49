"""Spectra and filters against scipy and numpy, from a file and live."""

import csv
import io
import json
import re
import subprocess
import time
import urllib.parse

import numpy as np
from scipy import signal
from support import BINARY, Rig, fetch

RATE = 2000
WINDOW = 0.5
FUNCTIONS = {
    "band": "band_rms(x, '500ms', 140, 160)",
    "noise": "band_rms(x, '500ms', 500, 900)",
    "peak": "peak_frequency(x, '500ms')",
    "smooth": "lowpass(x, 20)",
    "middle": "median_over(x, '50ms')",
}
BENCH = "".join(f'[[channel]]\nname = "{name}"\nexpr = "{expr}"\n' for name, expr in FUNCTIONS.items())


def vibration(times: np.ndarray) -> np.ndarray:
    """Gravity, two waves and noise."""
    waves = 0.3 * np.sin(2 * np.pi * 150.4 * times) + 1.1 * np.sin(2 * np.pi * 37.3 * times)
    return np.round(9.81 + waves + np.random.default_rng(1).normal(0, 0.05, len(times)), 5)


class Signal(Rig):
    def export(self, *arguments: str) -> dict[str, np.ndarray]:
        done = subprocess.run(
            [BINARY, "export", *arguments], cwd=self.folder, capture_output=True, text=True, check=False
        )
        self.assertEqual(done.returncode, 0, done.stderr)
        rows = list(csv.DictReader(io.StringIO(done.stdout)))
        return {name: np.array([float(row.get(name) or "nan") for row in rows]) for name in ["x", *FUNCTIONS]}

    def write_log(self, times: np.ndarray, values: np.ndarray) -> None:
        rows = (f"2026-03-01T03:00:{time:09.6f}Z,{value},{2 * time:.6f}\n" for time, value in zip(times, values))
        (self.folder / "log.csv").write_text("time,x,ramp\n" + "".join(rows))
        (self.folder / "bench.toml").write_text(BENCH)

    def computed(self, times: np.ndarray, values: np.ndarray) -> dict[str, np.ndarray]:
        self.write_log(times, values)
        return self.export("--config", "bench.toml", "log.csv")

    def test_the_functions_agree_with_scipy(self) -> None:
        times = np.arange(2 * RATE + 1) / RATE
        values = vibration(times)
        ours = self.computed(times, values)
        count = int(RATE * WINDOW)
        self.assertTrue(np.isnan(ours["band"][:count]).all() and not np.isnan(ours["band"][count:]).any())

        hz, density = signal.periodogram(values[-count:], RATE, "hann")
        for name, low, high, tolerance in [("band", 140, 160, 0.001), ("noise", 500, 900, 0.01)]:
            inside = (hz >= low) & (hz <= high)
            np.testing.assert_allclose(ours[name][-1], np.trapezoid(density[inside], hz[inside]) ** 0.5, tolerance)
        hz, density = signal.periodogram(values[-count:], RATE, "hann", nfft=1 << 18)
        self.assertAlmostEqual(ours["peak"][-1], hz[density.argmax()], delta=0.05)

        _, smooth, _ = signal.lsim(([1], [1 / (2 * np.pi * 20), 1]), values - values[0], times)
        np.testing.assert_allclose(ours["smooth"], smooth + values[0], 1e-9)
        medians = [np.median(values[max(0, end - 100) : end]) for end in range(1, len(values) + 1)]
        np.testing.assert_allclose(ours["middle"], medians, 1e-9)

    def test_uneven_samples_give_the_right_figure_or_none(self) -> None:
        random, even = np.random.default_rng(2), np.arange(2 * RATE) / RATE
        for name, times, is_usable in [
            ("jitter", even + random.uniform(0, 0.4 / RATE, len(even)), True),
            ("a drifting rate", even * (1 + 0.05 * even), True),
            ("a lost sample now and then", np.delete(even, slice(300, None, 450)), True),
            ("lost datagrams", even[(np.arange(len(even)) // 20) % 30 != 15], False),
            ("random times", np.sort(random.uniform(0, 2, len(even))), False),
        ]:
            with self.subTest(name):
                times = np.unique(np.round(times, 6))
                ours = self.computed(times, vibration(times))
                self.assertEqual(np.isnan(ours["band"][times > 0.6]).any(), not is_usable)
                for figure, truth, tolerance in [("band", 0.3 / 2**0.5, 0.04), ("peak", 37.3, 0.005)]:
                    np.testing.assert_allclose(ours[figure][~np.isnan(ours[figure])], truth, tolerance)

    def replay(self, times: np.ndarray, values: np.ndarray) -> None:
        self.write_log(times, values)
        replay = self.spawn([BINARY, "replay", "log.csv", "--http", "0", "--paused"], stdout=subprocess.PIPE)
        self.http = int(re.search(rb"://[\d.]+:(\d+)", replay.stdout.readline())[1])
        plot = lambda: self.get("/api/history?channel=x&columns=1").get("channels", [{}])[0]
        self.until("the history", lambda: plot().get("count") == len(values))

    def test_a_long_range_shows_what_happens_near_its_start(self) -> None:
        times = np.arange(1 << 15) / RATE
        early, middle = (np.abs(times - centre) < 0.5 for centre in (2, 8))
        values = np.round(2 * early * np.sin(2 * np.pi * 200 * times) + middle * np.sin(2 * np.pi * 700 * times), 5)
        self.replay(times, values)
        [ours] = self.get("/api/history/spectrum?channel=x&columns=4096")["channels"]
        self.assertAlmostEqual(ours["peak_hz"], 200, delta=0.1)
        _, power = signal.welch(values, RATE, "hann", 4096, 3072, detrend=False, scaling="spectrum")
        np.testing.assert_allclose(ours["rms"][3:-1], power[3:-1] ** 0.5, 1e-6, 1e-9)

    def test_the_history_agrees_with_scipy(self) -> None:
        times = np.arange(3000) / RATE
        values = vibration(times)
        self.replay(times, values)
        [ours] = self.get("/api/history/spectrum?channel=x&columns=4096")["channels"]
        centred = values - np.average(values, weights=signal.get_window("hann", len(values)))
        hz, power = signal.periodogram(centred, RATE, "hann", nfft=4096, detrend=False, scaling="spectrum")
        np.testing.assert_allclose(ours["hz"], hz, 1e-9)
        np.testing.assert_allclose(ours["rms"][1:-1], power[1:-1] ** 0.5, 1e-6)
        [ours] = self.get("/api/history/statistics?channel=x")["channels"]
        np.testing.assert_allclose([ours["std"], ours["rms"]], [values.std(ddof=1), np.mean(values**2) ** 0.5], 1e-12)

    def test_a_recording_that_starts_within_a_window_gives_the_live_values(self) -> None:
        source = 'record = "runs"\n[[udp]]\nlisten = "127.0.0.1:0"\ntime = { field = "t", unit = "us" }\n'
        self.start(source + BENCH)
        times = np.arange(3 * RATE) / RATE
        lines = [json.dumps({"t": round(time * 1e6), "x": value}) for time, value in zip(times, vibration(times))]
        began = time.monotonic()
        for first in range(0, len(lines), 40):
            time.sleep(max(0.0, began + first / RATE - time.monotonic()))
            self.send("\n".join(lines[first : first + 40]))
            if first == RATE:
                self.assertEqual(fetch(self.http, "/api/recording", b'{"active": true}')[0], 200)
        self.until("every sample", lambda: self.channel("x").get("count") == len(lines))
        fetch(self.http, "/api/recording", b'{"active": false}')

        recorded = self.export("runs")
        for name in FUNCTIONS:
            text = fetch(self.http, "/api/history.csv?" + urllib.parse.urlencode({"channel": name}))[1]
            live = [float(row["value"] or "nan") for row in csv.DictReader(io.StringIO(text))]
            np.testing.assert_allclose(recorded[name], live[-len(recorded["x"]) :], 1e-10, err_msg=name)
        self.assertAlmostEqual(np.nanmedian(recorded["band"]), 0.3 / 2**0.5, delta=0.01)
