"""JSON with comments and trailing commas, which are recorded so that each client can judge them.

They are blanked in place and the standard library parses the rest, so offsets hold and large files stay quick.
"""

from __future__ import annotations

import json
import re
from typing import Any, NoReturn

from mcpenv.model import limits
from mcpenv.model.document import Document, Route, Span, Spans
from mcpenv.syntax.refusals import check_depth, slip_at, too_deep
from mcpenv.text.errors import FileError
from mcpenv.text.message import Message, grouped, say

_STRING = r'"(?:[^"\\\n]++|\\.)*+"?'
_SPACE = re.compile(r"[ \t\r\n]*")
_OPENERS = ("[", "{", ",", "/*", "//")  # each stands before a value, or starts a comment
_SKIPPER = json.JSONDecoder(object_pairs_hook=len)  # it only finds where a value ends, so it keeps no table
_CAUSES: dict[str, tuple[Message, Message | None]] = {
    "Expecting value": (say("a value is missing or not quoted"), None),
    "Expecting ',' delimiter": (say("a comma or a closing bracket is missing"), None),
    "Expecting ':' delimiter": (say("a colon is missing"), None),
    "Expecting property name": (say("a key in double quotes is missing"), None),
    "Extra data": (say("text follows the closing bracket"), None),
    "Illegal trailing comma": (say("a value is missing before or after a comma"), None),
    "Unterminated string": (say("a string is never closed"), None),
    "Invalid control character": (say("a string holds a line break or tab, or is never closed"), None),
    "Invalid \\": (say("a backslash starts no valid escape"), say("in a Windows path, write each \\ as \\\\ or /")),
}


class JsonDocument(Document):
    format = "json"

    def __init__(self, path: str, text: str) -> None:
        super().__init__(path, text)
        self.comments: list[Span] = []
        self.trailing_commas: list[int] = []
        self.plain = self.text  # the text with both blanked
        self._repeated: dict[int, tuple[object, list[str]]] = {}
        self._children: dict[Route, dict[str | int, Spans]] = {}
        if _is_too_dense(self.text):
            problem = say("it holds more than mcpenv's limit of {} values or lines", grouped(limits.JSON_VALUES))
            raise FileError(path, problem, help=limits.TOO_LARGE_HELP)
        try:
            self.data = self._parse()
        except json.JSONDecodeError as error:
            raise self._explain(error) from None
        except RecursionError:
            raise too_deep(path) from None
        except ValueError:
            raise FileError(path, say("not valid JSON: a number is not one that JSON allows")) from None
        check_depth(path, self.data)

    def spans(self, route: Route) -> Spans:
        if not route:
            end = len(self.plain)
            while end and self.plain[end - 1].isspace():  # rstrip would copy a large file
                end -= 1
            return Spans(None, Span(self._skip(0), end))
        return self.children(route[:-1])[route[-1]]

    def children(self, route: Route) -> dict[str | int, Spans]:
        """Where each member of the table or list at `route` is written. Of repeated keys, the last."""
        if route not in self._children:
            self._children[route] = self._scan(self.spans(route).value.start)
        return self._children[route]

    def repeated_keys(self, table: object) -> list[str]:
        return self._repeated.get(id(table), (None, []))[1]

    def _parse(self) -> Any:
        decoder = json.JSONDecoder(object_pairs_hook=self._table, parse_constant=_refuse)
        try:
            return decoder.decode(self.text)
        except json.JSONDecodeError:
            self.plain = re.sub(rf"{_STRING}|(//[^\r\n]*|/\*(?s:.*?)(?:\*/|\Z))", self._blank_comment, self.text)
            self.plain = re.sub(rf"{_STRING}|[\[{{,]\s*+,|(,)(?=\s*+[\]}}])", self._blank_comma, self.plain)
            return decoder.decode(self.plain)

    def _table(self, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        table = dict(pairs)
        if len(table) < len(pairs):
            last = {key: index for index, (key, _) in enumerate(pairs)}
            self._repeated[id(table)] = table, list({key: 0 for i, (key, _) in enumerate(pairs) if last[key] != i})
        return table

    def _blank_comment(self, match: re.Match[str]) -> str:
        comment = match[1]
        if not comment or (comment.startswith("/*") and not comment[2:].endswith("*/")):
            return match[0]
        self.comments.append(Span(*match.span()))
        return " " * len(comment)

    def _blank_comma(self, match: re.Match[str]) -> str:
        if not match[1]:
            return match[0]
        self.trailing_commas.append(match.start())
        return " "

    def _skip(self, position: int) -> int:
        space = _SPACE.match(self.plain, position)
        return space.end() if space else position

    def _scan(self, start: int) -> dict[str | int, Spans]:
        members: dict[str | int, Spans] = {}
        text, position = self.plain, self._skip(start + 1)
        while text[position] not in "]}":
            name: str | int = len(members)
            key = None
            if text[start] == "{":
                name, end = _SKIPPER.raw_decode(text, position)
                key, position = Span(position, end), self._skip(self._skip(end) + 1)
            end = _SKIPPER.raw_decode(text, position)[1]
            members[name] = Spans(key, Span(position, end))
            position = self._skip(end)
            if text[position] == ",":
                position = self._skip(position + 1)
        return members

    def _explain(self, error: json.JSONDecodeError) -> FileError:
        if not self.plain.strip():
            return FileError(
                self.path, say("the file is empty"), line=1, column=1, help=say("write {} in it, or delete it")
            )
        known = (words for start, words in _CAUSES.items() if error.msg.startswith(start))
        cause, help = next(known, (say("a syntax error"), None))
        culprit = self.plain[error.pos : error.pos + 1]
        if not self.plain[error.pos :].strip():
            cause = say("the file is cut off, or a closing bracket is missing")
        elif slip := slip_at(self.plain, error.pos):
            cause, help = slip
        elif culprit == "'":
            cause, help = say("a string is in single quotes"), say('use double quotes (")')
        elif self.plain.startswith("/*", error.pos):
            cause = say("a comment is never closed")
        elif culprit == "," and self.plain[: error.pos].rstrip().endswith((",", "{", "[")):
            cause, help = say("there is a comma too many"), say("remove this comma")
        elif culprit == "#":
            cause, help = say("# does not start a comment in JSON"), say("delete the comment")
        line, column = self.position(error.pos)
        return FileError(self.path, say("not valid JSON: {}", cause), line=line, column=column, help=help)


def _is_too_dense(text: str) -> bool:
    """Parsed, the two bytes of `[]` take thirty times as much memory, so the limit on a file's size is not enough."""
    if len(text) <= limits.JSON_VALUES:
        return False
    if text.count("\n") > limits.JSON_VALUES:
        return True
    if sum(map(text.count, _OPENERS)) <= limits.JSON_VALUES:
        return False
    # Some of those may stand in strings. They go a stretch at a time, since millions of pieces fill the memory.
    openers = 0
    for stretch in re.finditer(rf'(?:{_STRING}|[^"]{{1,1024}}){{1,1024}}', text):
        openers += sum(map(re.sub(_STRING, '"', stretch[0]).count, _OPENERS))
        if openers > limits.JSON_VALUES:
            return True
    return False


def _refuse(constant: str) -> NoReturn:
    raise ValueError(constant)
