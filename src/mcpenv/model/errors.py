"""The failures that mcpenv expects. No message holds a value."""

from __future__ import annotations

import os


class McpenvError(Exception):
    """Base of every error that mcpenv raises on purpose."""


class UsageError(McpenvError, ValueError):
    """The request is wrong: an unknown client or rule, a faulty profile or a faulty `mcpenv.toml`."""


class LimitError(McpenvError, ValueError):
    """A value grows past one of the stated limits."""


class FileError(McpenvError, ValueError):
    """A file cannot be read or parsed. Lines and columns count from 1."""

    def __init__(
        self, path: str, message: str, *, line: int | None = None, column: int | None = None, help: str | None = None
    ) -> None:
        super().__init__(":".join(str(part) for part in (path, line, column) if part) + f": {message}")
        self.path = path
        self.message = message
        self.line = line
        self.column = column
        self.help = help


class MissingFileError(FileError):
    """The file does not exist."""


def reason(error: OSError) -> str:
    """The system's words for a failure, without the path or address that it may quote."""
    return os.strerror(error.errno).lower() if error.errno else type(error).__name__


def suggest(name: str, known: list[str]) -> str:
    """The end of a message about an unknown name: its close matches, else every choice."""
    from difflib import get_close_matches

    close = get_close_matches(name.lower(), known, cutoff=0.55)  # low enough for a slip in "claude" alone
    close = close or [choice for choice in known if name and name.lower() in choice]
    return f"did you mean {' or '.join(close)}?" if close else f"choose from {', '.join(known)}"
