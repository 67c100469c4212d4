"""Colour and columns for a terminal."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TextIO

_CODES = {"bold": "1", "dim": "2", "red": "1;31", "green": "32", "yellow": "1;33", "blue": "1;34", "cyan": "1;36"}


class Style:
    """Paints text, unless the stream is no terminal or `NO_COLOR` is set. `FORCE_COLOR` paints any stream."""

    def __init__(self, stream: TextIO | None = None) -> None:
        wanted = stream is not None and (bool(os.environ.get("FORCE_COLOR")) or stream.isatty())
        self.enabled = wanted and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"

    def __call__(self, colour: str, text: str) -> str:
        return f"\x1b[{_CODES[colour]}m{text}\x1b[0m" if self.enabled and text else text


def columns(rows: Sequence[Sequence[str]], *, indent: str = "", widest: int = 48) -> list[str]:
    """Unpainted rows as aligned lines. A cell past `widest` pushes on its own row only."""
    widths: dict[int, int] = {}
    for row in rows:
        for index, cell in enumerate(row[:-1]):
            widths[index] = max(widths.get(index, 0), len(cell) if len(cell) <= widest else 0)
    return [(indent + "  ".join(cell.ljust(widths.get(i, 0)) for i, cell in enumerate(row))).rstrip() for row in rows]


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"
