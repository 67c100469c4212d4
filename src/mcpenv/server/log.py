"""A server's log. It goes to stderr, since stdout belongs to the protocol."""

from __future__ import annotations

import sys

_LEVELS = ("silent", "error", "info", "debug")


class Log:
    def __init__(self, level: str) -> None:
        level = level.strip().lower()
        self._levels = _LEVELS[: _LEVELS.index(level if level in _LEVELS else "info") + 1]

    def shows(self, level: str) -> bool:
        return level in self._levels

    def write(self, level: str, message: str) -> None:
        if self.shows(level) and sys.stderr:
            try:
                print(f"[mcp-echo-env] {message}", file=sys.stderr, flush=True)
            except OSError:
                # The client has closed our stderr. Python would try it again at exit, and fail with status 120.
                sys.stderr = None
