"""Serve the built book on this machine."""

from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from autograder.errors import UserError

FIRST_PORT = 8000


class _Handler(SimpleHTTPRequestHandler):
    # Windows' registry can give these wrong types, which browsers then refuse to run.
    extensions_map = dict.fromkeys([".js", ".mjs"], "text/javascript")

    def log_message(self, format: str, *args: Any) -> None:
        """A line for each request would scroll the address away."""


def open_server(site: Path, port: int | None) -> ThreadingHTTPServer:
    """Listen on this machine only: on `port`, or else on the usual one or any that is free."""
    handler = partial(_Handler, directory=str(site))
    try:
        return ThreadingHTTPServer(("127.0.0.1", FIRST_PORT if port is None else port), handler)
    except OSError as error:
        if port is not None:
            raise UserError(f"Port {port}: {error.strerror}. Choose another.") from error
        return ThreadingHTTPServer(("127.0.0.1", 0), handler)
