"""The dialects of `.env`. They disagree on quotes, comments and escapes, and that is part of what we predict.

This module imports nothing of mcpenv's, because the echo server and `run` load it at start-up.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

_LONGEST_VALUE = 1 << 20
# Space within a line, as JavaScript sees it. A no-break space comes along with text copied from a web page.
_ASCII_BLANKS = " \t\v\f"
_BLANKS = _ASCII_BLANKS + "\xa0\ufeff\u1680\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))


class Assignment:
    """One variable of a file. `start` and `end` are the offsets of its value as written."""

    __slots__ = ("end", "line", "name", "start", "value")

    def __init__(self, name: str, value: str, line: int, start: int, end: int) -> None:
        self.name = name
        self.value = value
        self.line = line
        self.start = start
        self.end = end


def parse(text: str, *, multiline: bool = True) -> list[Assignment]:
    """The common dialect, npm's `dotenv`: nothing is expanded. VS Code reads the same, but line by line."""
    blanks = _ASCII_BLANKS if text.isascii() else _BLANKS  # patterns with the others are slow to compile
    blank = f"[{blanks}]"
    space, inside = (rf"(?:\r\n|[{blanks}\r\n])", r"[\s\S]") if multiline else (blank, ".")
    opening = rf"{blank}*+(?:export{blank}++)?([\w.-]++)(?:{space}*+=|:{space}){blank}*+"
    quoted = rf"""{space}*+(["'`])(?:\\\1|(?!\1){inside})*\1(?={blank}*+(?:#|\r|\n|\Z))"""
    found = []
    for name, line, start, skip_to in _openings(text, opening):
        end = _end_of(quoted, text, start) or _end_of(r"[^#\r\n]*", text, start)
        value = written = text[start:end].strip(blanks + "\r\n")
        if len(value) > 1 and value[0] == value[-1] and value[0] in "\"'`":
            value = re.sub(r"\r\n?", "\n", value[1:-1])
        if written.startswith('"'):
            value = value.replace("\\n", "\n").replace("\\r", "\r")
        start = text.index(written, start)
        found.append(Assignment(name, value, line, start, start + len(written)))
        skip_to(end)
    return found


def parse_docker(text: str) -> list[Assignment]:
    """`docker run --env-file`: everything after the first `=` is the value, quotes and comments included."""
    return [
        Assignment(name, text[start:end], line, start, end)
        for name, line, start, _ in _openings(text, r"\ufeff?[ \t]*+([^\s#=]++)=")
        if (end := _end_of(r"[^\r\n]*", text, start))
    ]


def parse_dotenvy(text: str, lookup: Callable[[str], str | None]) -> list[Assignment]:
    """Rust's `dotenvy`, in Codex and uv: `$V` and `${V}` expand, and a faulty line is skipped."""
    found: list[Assignment] = []
    earlier: dict[str, str] = {}
    budget = 32 * _LONGEST_VALUE

    def fill(match: re.Match[str]) -> str:
        nonlocal budget
        if match[1]:
            return match[1][1].replace("n", "\n")
        name = match[2] or match[3] or ""
        value = earlier[name] if name in earlier else lookup(name) or ""
        budget -= len(value)
        if budget < 0:
            raise OverflowError("its variables expand past mcpenv's limit of 32 MiB")
        return value + (match[4] or "")

    escape = r"""\\[\\'"$ n]"""
    # The character that ends a bare name is plain text, even a quote: "$A" is never closed.
    variable = r"\$\{([^}]*+)\}|\$(?!\{)([^\W_]*+)([^$]?+)"
    special = escape + r"|\$\{[^}]*+\}|\$(?!\{)[^\W_]*+[^$]?+"
    piece = re.compile(rf"""'[^']*+'|"(?:{special}|[^"\\$])*+"|(?:{special}|[^ \t'"\\$])++""")
    opening = re.compile(r"[ \t]*+(?:export[ \t]++)?([A-Za-z_][\w.]*+)[ \t]*+=[ \t]*+", re.ASCII)
    for line, start, end in _quoted_lines(text):
        if not (named := opening.match(text, start, end)):
            continue
        start = named.end()
        written = "" if text.startswith("#", start) else text[start:end].rstrip()
        parts, position = [], 0
        while part := piece.match(written, position):
            inside = part[0][1:-1] if part[0][0] in "'\"" else part[0]
            parts.append(inside if part[0][0] == "'" else re.sub(rf"({escape})|{variable}", fill, inside))
            position = part.end()
        if position == len(written):
            earlier[named[1]] = "".join(parts)
            found.append(Assignment(named[1], earlier[named[1]], line, start, start + len(written)))
    return found


def _quoted_lines(text: str) -> Iterator[tuple[int, int, int]]:
    """The number, start and end of each line without its comment. An open quote takes in the lines after it."""
    quoted = "|".join(rf"{quote}(?:\\.|[^{quote}\\])*+{quote}" for quote in "'\"")
    pattern = re.compile(rf"""(?s)(?![ \t]*+#)(?:\\[^\n]?|{quoted}|(?![ \t]#)[^\n'"]|(?!))*+|""")
    number, start = 1, 0
    while start < len(text) and (match := pattern.match(text, start)):
        if text.startswith(("'", '"'), match.end()):
            return
        yield number, start, match.end()
        following = text.find("\n", match.end()) + 1 or len(text)
        number, start = number + text.count("\n", start, following), following


def _end_of(pattern: str, text: str, start: int) -> int:
    match = re.compile(pattern).match(text, start)
    return match.end() if match else 0


def _openings(text: str, pattern: str) -> Iterator[tuple[str, int, int, Callable[[int], None]]]:
    """Each `NAME=` that starts a line: its name, line and end, and a way to pass over a value of several lines."""
    opening = re.compile(rf"(?<![^\r\n]){pattern}", re.ASCII)
    position = counted = 0
    line = 1

    def skip_to(end: int) -> None:
        nonlocal position
        position = end

    while match := opening.search(text, position):
        line += text.count("\n", counted, match.start())
        counted, position = match.span()
        yield match[1], line, position, skip_to
