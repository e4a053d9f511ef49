"""A run, from its start to its verdict."""

import time
import warnings
from contextlib import closing
from dataclasses import dataclass, field
from http.client import HTTPConnection
from typing import Literal, TypedDict

from ._errors import BenchError
from ._http import Client

Verdict = Literal["pass", "fail", "incomplete", "unjudged"]

POLL_INTERVAL = 0.1
# The daemon cuts a reason there too, but a much longer one would not fit in the request.
MAX_REASON_LENGTH = 4096


class Measurement(TypedDict):
    step: str
    name: str
    at: float | None
    cycle: int | None
    value: float | None
    unit: str | None
    low: float | None
    high: float | None
    result: Verdict
    reason: str | None


@dataclass
class Run:
    """A run that `Bench.run` or `Bench.test` has started. It has a `verdict` once it is stopped."""

    _client: Client = field(repr=False)
    id: str
    name: str | None
    verdict: Verdict | None = None
    reason: str | None = None
    measurements: list[Measurement] = field(default_factory=list, repr=False)
    is_stopped: bool = field(default=False, repr=False)
    _attachment: HTTPConnection | None = field(default=None, repr=False)

    @property
    def report_url(self) -> str:
        """The address of its report, without the token."""
        return f"{self._client.url}api/runs/{self.id}/report"

    def report(self) -> str:
        """Returns its report as HTML."""
        return self._client.fetch(f"api/runs/{self.id}/report").decode()

    def csv(self) -> str:
        """Returns its calibrated samples as CSV."""
        return self._client.fetch(f"api/runs/{self.id}/csv").decode()

    def stop(self, verdict: Literal["fail", "incomplete"] | None = None, reason: str | None = None) -> None:
        """Ends the run, and waits for its verdict, which is at least as bad as `verdict`.

        If its time-out or somebody else has ended it, no later run is stopped in its place.
        """
        if self.is_stopped:
            return
        reason = reason and reason[:MAX_REASON_LENGTH].encode(errors="replace").decode()
        request = {"active": False, "run": self.id, "name": self.name, "verdict": verdict, "reason": reason}
        try:
            stopped = self._client.request("api/recording", request)
        except BenchError as error:
            if error.status != 409:
                raise
            self._collect()
            if self.verdict in ("pass", "unjudged"):
                cause = f"somebody else stopped the run {self.id}, so its verdict covers only a part of this test"
                self.verdict, self.reason = "incomplete", cause
            return
        if stopped["verdict"] and "id" not in stopped:
            # The disk did not take its files, so there is nothing more to ask for.
            self.is_stopped, self.verdict, self.reason = True, stopped["verdict"], stopped["reason"]
        else:
            self._collect()

    def _collect(self) -> None:
        """Waits until the run, which has ended, is judged."""
        self.is_stopped = True
        while (run := self._client.request(f"api/runs/{self.id}"))["verdict"] is None:
            time.sleep(POLL_INTERVAL)
        self.name, self.verdict, self.reason = run["name"], run["verdict"], run["reason"]
        self.measurements = run["measurements"]

    def __enter__(self) -> "Run":  # noqa: PYI034 (Python 3.10 has no Self)
        # The daemon ends the run when this connection closes, as it does if this process is killed.
        self._attachment = self._client.send("api/recording/attach", {"run": self.id})
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        assert self._attachment
        with closing(self._attachment):
            self._stop_after(error)

    def _stop_after(self, error: BaseException | None) -> None:
        if error is None:
            return self.stop()
        is_interrupted = isinstance(error, KeyboardInterrupt | SystemExit)
        try:
            self.stop("incomplete" if is_interrupted else "fail", describe(error))
        except BenchError as failure:
            # Raising it would replace the exception that the caller is about to handle.
            warnings.warn(f"the run {self.id} could not be stopped: {failure}", stacklevel=2)


def describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}".removesuffix(": ")
