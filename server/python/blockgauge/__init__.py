"""A client for a Blockgauge daemon. It only calls the daemon's routes, and the daemon does all the judging."""

from ._bench import Bench, Value
from ._errors import BenchError, WaitTimeout
from ._run import Measurement, Run, Verdict

__all__ = ["Bench", "BenchError", "Measurement", "Run", "Value", "Verdict", "WaitTimeout"]
