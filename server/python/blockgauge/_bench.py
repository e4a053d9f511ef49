"""The operations on a daemon's bench."""

import io
import math
import re
import time
from collections.abc import Mapping
from datetime import datetime, timedelta, timezone
from typing import TYPE_CHECKING, Any, SupportsFloat
from urllib.parse import urlencode

from ._errors import BenchError, WaitTimeout
from ._http import Client, duration
from ._run import POLL_INTERVAL, Run

if TYPE_CHECKING:
    import pandas

Value = SupportsFloat | tuple[SupportsFloat | None, str] | None
"""A number or a boolean, alone or with its unit. `None` and NaN are faults, and an infinity is an overload."""

Time = datetime | timedelta | str
"""A time, or a duration before now. Text is such as "10m" or "2027-01-04T09:00:00Z"."""

# JSON has no infinity, so it is sent as SCPI instruments send it.
OVERLOAD = 9.9e37


class Bench:
    """The daemon at `url`. The token is `token`, or else the address's `?token=`, or else `$BLOCKGAUGE_TOKEN`."""

    def __init__(self, url: str = "http://127.0.0.1:4025", token: str | None = None) -> None:
        self._client = Client(url, token)
        self._run: Run | None = None

    def __repr__(self) -> str:
        return f"Bench({self._client.url!r})"

    def request(self, path: str, body: object = None) -> Any:
        """Gets any route that answers with JSON, or posts `body` to it."""
        return self._client.request(path, body)

    def run(self, name: str | None = None, *, test: str | None = None, timeout: float | None = None) -> Run:
        """Starts a run, unless one is being recorded. The end of a `with` block stops it, and an exception fails it.

        `test` names what the script tests, if a unit has several tests.
        The daemon ends it as incomplete after `timeout` seconds, even if this program has died.
        """
        limit = None if timeout is None else duration(timeout)
        request = {"active": True, "exclusive": True, "name": name, "test": test, "timeout": limit}
        started = self.request("api/recording", request)
        if "id" not in started:
            raise BenchError("the run was stopped as soon as it had started")
        self._run = Run(self._client, started["id"], started["name"])
        return self._run

    def send(self, values: Mapping[str, Value] | None = None, /, **named: Value) -> None:
        """Sends values as one record, and returns once they are judged. It fails if this client's run has ended."""
        encoded = {name: _encode(name, value) for name, value in {**(values or {}), **named}.items()}
        run = self._run.id if self._run and not self._run.is_stopped else None
        for channel in self.request("api/samples", {"values": encoded, "run": run}):
            if unit := channel["refused_unit"]:
                raise BenchError(f"{channel['name']}: {unit} cannot be converted to its unit, so the value is a fault")

    def read(self, channel: str) -> float | None:
        """Returns a channel's calibrated value, or `None` if that is stale or a fault."""
        for found in self.request("api/channels?" + urlencode({"name": channel})):
            return float(found["value"]) if found["quality"] == "good" else None
        raise BenchError(f"there is no channel {channel!r}", 404)

    def command(self, name: str, value: SupportsFloat | None = None) -> None:
        """Sends one of the bench file's commands."""
        self.request("api/commands", {"name": name, "value": None if value is None else float(value)})

    def acknowledge(self) -> None:
        """Acknowledges every alarm, as the viewer's button does."""
        self.request("api/alarms/ack", {})

    def wait(self, until: str, timeout: float) -> float:
        """Waits until the expression is true, and returns the seconds that took. One sample is enough.

        Values from before the last command or the start of the run do not count.
        """
        waited = self.request("api/wait", {"until": until, "timeout": duration(timeout)})
        if not waited["met"]:
            values = [f"{name} {'has no value' if it is None else f'is {it}'}" for name, it in waited["values"].items()]
            raise WaitTimeout("; ".join([f"{until} was not true within {timeout:g} s", *values]))
        return float(waited["seconds"])

    def test(self, test: str, name: str | None = None, fields: Mapping[str, str] | None = None) -> Run:
        """Runs one of the bench file's tests on the unit `name`, and returns its judged run. Ctrl-C aborts it."""
        started = self.request("api/tests/start", {"test": test, "name": name, "fields": dict(fields or {})})
        run = Run(self._client, started["id"], name)
        try:
            while self._is_testing(run):
                time.sleep(POLL_INTERVAL)
        except BaseException as error:
            if not isinstance(error, BenchError) and self._is_testing(run):
                self.request("api/tests/abort", {})
            raise
        run._collect()
        return run

    def _is_testing(self, run: Run) -> bool:
        running = self.request("api/tests")["running"]
        return bool(running and running["id"] == run.id)

    def history(
        self, *channels: str, since: Time = "10m", until: Time = "0s"
    ) -> "pandas.DataFrame":
        """Returns a row for each sample, with `time`, `channel`, `value` and `unit`. It needs `blockgauge[pandas]`.

        `since` and `until` are times, or durations before now.
        """
        import pandas

        query = urlencode({"channel": channels, "from": _time(since), "to": _time(until)}, doseq=True)
        table = pandas.read_csv(
            io.BytesIO(self._client.fetch("api/history.csv?" + query)),
            dtype=str,
            keep_default_na=False,
        )
        # The default parser of pandas 2 can be wrong in the last digit.
        table["value"] = table["value"].map(float).astype(float)
        table["time"] = pandas.to_datetime(table["time"], format="ISO8601", utc=True)
        for column in ("channel", "unit"):
            # The daemon puts it before text that a spreadsheet would take for a formula.
            table[column] = table[column].str.removeprefix("'")
        return table


def _encode(name: str, value: Value) -> object:
    match value:
        case None | bool():
            return value
        case tuple((number, str(unit))):
            return {"value": _encode(name, number), "unit": unit} if unit else _encode(name, number)
        case SupportsFloat():
            real = float(value)
            return None if math.isnan(real) else math.copysign(OVERLOAD, real) if math.isinf(real) else real
    raise TypeError(f"{name} cannot be {value!r}: send a number, a boolean, None, or a pair such as (5, 'V')")


def _time(time: Time) -> str:
    match time:
        case timedelta():
            return "-" + duration(abs(time.total_seconds()))
        case datetime():
            # A pandas.Timestamp is a datetime, but its `astimezone` takes no time without a zone.
            return datetime.astimezone(time, timezone.utc).isoformat()
    return time if re.match(r"-|\d{4}-", time) else "-" + time
