"""Parquet in both directions, against pyarrow, pandas, polars and DuckDB."""

import datetime
import decimal
import json
import math
import os
import subprocess

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
from support import BINARY, Rig, fetch

START = pd.Timestamp("2026-03-01T02:00:00Z")


class Tables(Rig):
    def blockgauge(self, *arguments: str, status: int = 0) -> subprocess.CompletedProcess[str]:
        zone = {**os.environ, "TZ": "CET-1CEST,M3.5.0,M10.5.0/3"}
        done = subprocess.run(
            [BINARY, *arguments], cwd=self.folder, env=zone, capture_output=True, text=True, check=False
        )
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def exported(self, table: pa.Table | pd.DataFrame | pl.DataFrame, *flags: str, **options: object) -> str:
        path = self.folder / "log.parquet"
        if isinstance(table, pa.Table):
            pq.write_table(table, path, **options)
        elif isinstance(table, pd.DataFrame):
            table.to_parquet(path, **options)
        else:
            table.write_parquet(path, **options)
        return self.blockgauge("export", path.name, *flags).stdout


class Written(Tables):
    def test_a_recording_opens_with_its_exact_values(self) -> None:
        self.start("record = 'runs'")
        fetch(self.http, "/api/recording", json.dumps({"active": True}).encode())
        self.send('{"=a": -0.0, "b": 0.30000000000000004}')
        self.wait_for(b=0.30000000000000004)
        self.send("c: nan, d: 9.9E37, e: 2 mV")
        self.wait_for(e=2)
        fetch(self.http, "/api/recording", json.dumps({"active": False}).encode())
        self.until("the conversion", lambda: not list(self.folder.glob("runs/*.csv")))

        [path] = self.folder.glob("runs/*.parquet")
        table = pq.read_table(path)
        self.assertEqual(table.schema.field("time").type, pa.timestamp("us", "UTC"))
        self.assertLess(abs(pd.read_parquet(path).time[0] - pd.Timestamp.now("UTC")), pd.Timedelta("10min"))
        expected = [("=a", -0.0, None), ("b", 0.30000000000000004, None), ("c", math.nan, None)]
        expected += [("d", math.inf, None), ("e", 2.0, "mV")]
        for rows in (
            [tuple(row.values()) for row in table.drop("time").to_pylist()],
            duckdb.sql(f"select channel, value, unit from '{path.parent}/*.parquet'").fetchall(),
            pl.read_parquet(path).drop("time").rows(),
        ):
            self.assertEqual(repr(rows), repr(expected))

    def test_intervals_equal_those_of_pandas(self) -> None:
        random = np.random.default_rng(4025)
        times = START + pd.to_timedelta(np.cumsum(random.integers(2, 9000, 3000)), "us")
        frame = pd.DataFrame(random.normal(size=(3000, 2)), pd.Index(times, name="time"), ["a", "b"])
        frame.loc[random.random(3000) < 0.9, "b"] = None
        for take in ("mean", "last"):
            self.exported(frame, "--every", "20ms", "--take", take, "-o", f"{take}.parquet", row_group_size=700)
            found = pd.read_parquet(self.folder / f"{take}.parquet").set_index("time")
            expected = frame.resample("20ms").agg(take).dropna(how="all")
            self.assertEqual(list(found.index), list(expected.index))
            np.testing.assert_allclose(found, expected, rtol=1e-11)


class Read(Tables):
    def test_timestamps_of_any_unit_and_zone(self) -> None:
        expected = "time,v\n2026-03-01T02:00:00.000000Z,1\n2026-06-01T02:00:01.000000Z,2\n"
        times = pd.DatetimeIndex([START, pd.Timestamp("2026-06-01T02:00:01Z")])
        for unit in ("s", "ms", "us", "ns"):
            for zoned in (times, times.tz_convert("Asia/Tokyo"), times.tz_convert("Europe/Berlin").tz_localize(None)):
                self.assertEqual(self.exported(pd.DataFrame({"v": [1, 2]}, zoned.as_unit(unit))), expected)
        table = pa.table({"v": [1, 2], "when": times})
        self.assertEqual(self.exported(table, use_deprecated_int96_timestamps=True), expected)
        for column in (times.strftime("%FT%TZ"), times.as_unit("ms").astype("int64")):
            self.assertEqual(self.exported(pa.table({"time": column, "v": [1, 2]})), expected)
        days, clocks = [datetime.date(2026, 3, 1), datetime.date(2026, 6, 1)], [datetime.time(3), datetime.time(4, 0, 1)]
        self.assertEqual(self.exported(pl.DataFrame({"date": days, "time": clocks, "v": [1, 2]})), expected)

    def test_elapsed_times(self) -> None:
        expected = "time,v\n0,1\n1.5,2\n"
        spans = [datetime.timedelta(0), datetime.timedelta(seconds=1.5)]
        for table in (
            pd.DataFrame({"time": [0, 1.5], "v": [1, 2]}, index=[7, 3]),
            pd.DataFrame({"time_ms": [0, 1500], "v": [1, 2]}),
            pd.DataFrame({"v": [1, 2]}, index=spans),
            pl.DataFrame({"elapsed": spans, "v": [1, 2]}),
            pa.table({"t": pa.array(spans, pa.duration("ms")), "v": [1, 2]}),
        ):
            self.assertEqual(self.exported(table), expected)

    def test_every_type_of_value(self) -> None:
        columns = {
            "time": [0.0, 1.0],
            "i8": pa.array([-3, None], pa.int8()),
            "u32": pa.array([4_000_000_000, 0], pa.uint32()),
            "u64": pa.array([2**63, 0], pa.uint64()),
            "f32": pa.array([0.1, math.nan], pa.float32()),
            "f64 (V)": [None, 1.234],
            "on": [True, False],
            "dec": pa.array([decimal.Decimal("-12.34"), None], pa.decimal128(30, 2)),
            "note": ["start", "end"],
            "list": [[1], [2]],
        }
        header = "time,i8,u32,u64,f32,on,dec,f64 (V)"
        rows = ["0,-3,4000000000,9.223372036854776e18,0.1,1,-12.34,", "1,,0,0,NaN,0,,1.234"]
        for compression in ("none", "snappy", "gzip", "lz4", "zstd"):
            found = self.exported(pa.table(columns), "--units", compression=compression)
            self.assertEqual(found.splitlines(), [header, *rows])
        self.assertRegex(self.blockgauge("export", "log.parquet").stderr, '"list" holds lists(.|\n)*"note" holds words')

        # Text that holds numbers makes it go through the CSV reader, which must agree.
        found = self.exported(pa.table({"text": ["5 mV", "7 mV"], **columns}), "--units").splitlines()
        self.assertEqual(found[0], header.replace("time,", "time,text (mV),"))
        self.assertEqual(found[1:], [rows[0].replace(",", ",5,", 1), rows[1].replace(",", ",7,", 1)])

    def test_long_tables_from_duckdb_are_judged(self) -> None:
        (self.folder / "bench.toml").write_text("channel = [{ name = 'amps', alarm_high = 2.5 }]")
        rows = "(timestamptz '2026-03-01 02:00:00Z', 'Amps', 2.50), (timestamptz '2026-03-01 02:00:01Z', 'Amps', 2.51)"
        for names, order in (("time, channel, value", "asc"), ("ts, sensor, reading", "desc")):
            duckdb.sql(f"copy (from (values {rows}) t({names}) order by 1 {order}) to '{self.folder}/log.parquet'")
            self.assertIn("2.51", self.blockgauge("check", "--config", "bench.toml", "log.parquet", status=1).stdout)

    def test_what_cannot_be_read_is_named(self) -> None:
        path = self.folder / "log.parquet"
        for columns, cause in (
            ({"time": [0.0, None], "v": [1, 2]}, "row 2 has values and no time"),
            ({"time": [9, 1], "v": [1, 2]}, 'row 2: "1" is earlier than the row above'),
            ({"name": ["a", "b"], "v": [1, 2]}, "no column is the time"),
            ({"time": [0, 1]}, "a column of values"),
            ({"time": pa.array([], pa.int8()), "v": pa.array([], pa.int8())}, "no rows"),
        ):
            pq.write_table(pa.table(columns), path)
            self.assertIn(cause, self.blockgauge("export", path.name, status=2).stderr)
        path.write_bytes(path.read_bytes()[:-9])
        self.assertIn("not a whole Parquet file", self.blockgauge("export", path.name, status=2).stderr)
