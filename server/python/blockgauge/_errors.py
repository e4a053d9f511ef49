"""The client's exceptions."""


class BenchError(Exception):
    """The daemon refused a request, or could not be reached. `status` is the HTTP status, if there was one."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class WaitTimeout(BenchError, TimeoutError):
    """An expression did not become true in time."""
