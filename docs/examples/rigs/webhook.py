#!/usr/bin/env python3
"""Prints what the rigs post to http://127.0.0.1:4026/, in place of a chat or paging service."""

import contextlib
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, HTTPServer


class Printer(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        print(body.decode(errors="replace"), flush=True)
        self.send_response(HTTPStatus.NO_CONTENT)
        self.end_headers()


with contextlib.suppress(KeyboardInterrupt):
    HTTPServer(("127.0.0.1", 4026), Printer).serve_forever()
