"""The summary of runs against pandas and scipy, which compute it again from the table of runs."""

import io
import json

import numpy as np
import pandas as pd
from scipy import stats
from support import Rig, fetch

BENCH = """
record = "runs"
channel = [
    { name = "volts", unit = "V", alarm_low = 4.9, alarm_high = 5.1, stale_after = "never" },
    { name = "amps", alarm_high = 1.2, stale_after = "never" },
    { name = "hertz", alarm_low = 9999999.9, stale_after = "never" },
]
"""
# The control chart constant for ranges of two: the mean distance between two standard normal values.
D2 = round(stats.halfnorm(scale=np.sqrt(2)).mean(), 3)


class Runs(Rig):
    def record(self, name: str | None, samples: np.ndarray) -> None:
        fetch(self.http, "/api/recording", json.dumps({"active": True, "name": name}).encode())
        for volts, amps, hertz in samples:
            self.send(f"volts:{volts:.5f} amps:{amps:.4f} hertz:{hertz:.4f}")
        fetch(self.http, "/api/recording", b'{"active": false}')

    def test_yields_and_capability(self) -> None:
        self.start(BENCH)
        random = np.random.default_rng(3)
        names = [f"SN-{unit}" for unit in range(31)] + [f"SN-{unit}" for unit in range(0, 31, 3)] + [None]
        for drift, name in enumerate(names):
            self.record(name, random.normal([5 + drift / 1000, 1, 1e7], [0.04, 0.1, 0.03], (4, 3)))
        summary = self.get("/api/runs/summary")
        table = pd.read_csv(io.StringIO(fetch(self.http, "/api/runs.csv")[1]))

        runs = table.drop_duplicates("id")
        passed = (runs.verdict == "pass").groupby(runs.name)
        self.assertEqual((summary["runs"], summary["units"]), (len(names), 31))
        self.assertEqual(summary["first_pass_yield"], passed.first().mean())
        self.assertEqual(summary["final_yield"], passed.last().mean())
        self.assertNotEqual(summary["first_pass_yield"], summary["final_yield"])

        too_high = table[table.measurement.str.endswith(" max") & (table.value > table.high)]
        counted = {f"{each['name']} max": each["count"] for each in summary["failures"] if each["limit"] == "alarm_high"}
        self.assertEqual(counted, too_high.measurement.value_counts().to_dict())

        first = table[table.id.isin(runs.dropna(subset="name").drop_duplicates("name").id)]
        self.assertEqual(len(summary["measurements"]), 9)
        for found in summary["measurements"]:
            rows = first[first.measurement == found["name"]]
            values = rows.value
            margin = np.nanmin([values.mean() - rows.low.iloc[-1], rows.high.iloc[-1] - values.mean()])
            expected = {
                "count": 31,
                "mean": values.mean(),
                "stddev": stats.tstd(values),
                "ppk": margin / (3 * values.std()),
                "cpk": margin / (3 * values.diff().abs().mean() / D2),
            }
            np.testing.assert_allclose([found[key] for key in expected], list(expected.values()), rtol=1e-6)
            self.assertFalse(found["few_units"])
        self.assertTrue(self.get("/api/runs/summary?search=SN-1")["measurements"][0]["few_units"])
