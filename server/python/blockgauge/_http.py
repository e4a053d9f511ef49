"""Requests to a daemon. They follow no redirect and use no proxy of the environment, so the token goes nowhere else."""

import json
import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from typing import Any
from urllib.parse import parse_qs, quote, urlsplit

from ._errors import BenchError

# Seconds of silence. The daemon answers within 10 s, and a longer wait sends a line break every 2 s.
READ_TIMEOUT = 60
MAX_BODY_BYTES = 64 << 10


class Client:
    def __init__(self, url: str, token: str | None) -> None:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or "@" in parts.netloc:
            raise ValueError("write the daemon's address as http://HOST:PORT, perhaps with a path and ?token=")
        self._connection = HTTPSConnection if parts.scheme == "https" else HTTPConnection
        self._host = parts.netloc
        self._root = quote(parts.path.rstrip("/"), safe="/%") + "/"
        self.url = f"{parts.scheme}://{self._host}{self._root}"
        token = token or parse_qs(parts.query).get("token", [""])[0] or os.environ.get("BLOCKGAUGE_TOKEN")
        self._headers = {"Authorization": f"Bearer {token.strip()}"} if token else {}

    def send(self, path: str, body: object = None) -> HTTPConnection:
        """Gets `path`, or posts `body` to it as JSON. Returns the open connection without reading its response."""
        data = None if body is None else json.dumps(body, allow_nan=False).encode()
        # The daemon may close the connection while a larger body is being sent, which would hide its refusal.
        if data and len(data) > MAX_BODY_BYTES:
            raise BenchError(f"a request has {MAX_BODY_BYTES} bytes at most, and this one has {len(data)}")
        connection = self._connection(self._host, timeout=READ_TIMEOUT)
        with self._closing_on_error(connection):
            connection.request("POST" if data else "GET", self._root + path.lstrip("/"), data, self._headers)
        return connection

    @contextmanager
    def _closing_on_error(self, connection: HTTPConnection) -> Iterator[None]:
        try:
            yield
        except (OSError, HTTPException) as error:
            connection.close()
            raise BenchError(f"no answer from {self.url}: {error}") from None

    def fetch(self, path: str, body: object = None) -> bytes:
        """Like `send`, but returns the response's content."""
        with closing(self.send(path, body)) as connection, self._closing_on_error(connection):
            response = connection.getresponse()
            content = response.read()
        if response.status == 200:
            return content
        try:
            cause = json.loads(content)["error"]
        except (ValueError, KeyError, TypeError):
            cause = f"{self.url} answered {response.status} {response.reason}"
        raise BenchError(cause, response.status)

    def request(self, path: str, body: object = None) -> Any:
        """Like `fetch`, for a route that answers with JSON."""
        try:
            content = self.fetch(path, body)
            return json.loads(content)
        except json.JSONDecodeError:
            raise BenchError(f"{self.url}{path.lstrip('/')} did not answer with JSON") from None


def duration(seconds: float) -> str:
    """Writes a time-out as the daemon reads it."""
    if not 0 <= seconds < float("inf"):
        raise ValueError(f"a timeout is a finite number of seconds from 0 up, not {seconds}")
    return f"{round(seconds * 1e6)}us"
