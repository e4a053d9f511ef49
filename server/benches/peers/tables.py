"""Has polars or DuckDB do a job on a CSV log, and prints its wall and CPU time, without that of the imports."""

import sys
import time

import duckdb
import polars as pl

job, log, output = sys.argv[1:]
wall, cpu = time.perf_counter(), time.process_time()
if job == "polars":
    values = pl.exclude("time")
    figures = {"min": values.min(), "max": values.max(), "mean": values.mean()}
    figures["outside"] = ((values < 2) | (values > 980)).sum()
    columns = [figure.name.suffix(name) for name, figure in figures.items()]
    pl.scan_csv(log, try_parse_dates=True).select(pl.col("time").max(), *columns).collect(engine="streaming")
elif job == "duckdb":
    values = "columns(* exclude time)"
    figures = f"min({values}), max({values}), avg({values}), count_if({values} not between 2 and 980)"
    duckdb.execute(f"select max(time), {figures} from read_csv(?)", [log]).fetchall()
else:
    duckdb.execute("set enable_progress_bar = false")
    duckdb.execute(f"copy (from read_csv(?)) to '{output}'", [log])
print(f"\nwall:{time.perf_counter() - wall}\ncpu:{time.process_time() - cpu}")
