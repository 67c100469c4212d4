"""A parsed file, and places in it. Everything else speaks in routes; spans are worked out only when asked for."""

from __future__ import annotations

import re
from array import array
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import Any, Literal, NamedTuple

from mcpenv.text.message import Message, joined, say
from mcpenv.text.parts import Location, Name

Route = tuple[str | int, ...]
Format = Literal["json", "toml", "yaml"]


class Span(NamedTuple):
    """Offsets into `Document.text`."""

    start: int
    end: int


class Spans(NamedTuple):
    """Where a member is written, quotes included. The root and list items have no key."""

    key: Span | None
    value: Span


class Document:
    """A file's text (without its BOM, line ends as saved) and the plain data that it holds."""

    format: Format
    is_rewritten = False  # by a client, before it was parsed
    start = 0  # of the config, where it lies inside another file

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.bom = text.startswith("\ufeff")
        self.text = text[1:] if self.bom else text
        self.data: Any = None

    def __repr__(self) -> str:
        return str(say("<{} {}>", Name(type(self).__name__), Location(self.path)))

    @property
    def root(self) -> Node:
        return Node(self, (), self.data)

    def spans(self, route: Route) -> Spans:
        """Where the member at `route` is written."""
        raise NotImplementedError

    def as_written(self, route: Route, *, key: bool = False) -> str | None:
        """What the file says at `route`, if a client rewrote the text before parsing it."""
        return None

    def repeated_keys(self, table: object) -> list[str]:
        """The keys that the file gives more than once in one of the tables of `data`."""
        return []

    def position(self, offset: int) -> tuple[int, int]:
        """The line and column of an offset, both from 1."""

        line = bisect_right(self._line_starts, offset)
        return line, offset - self._line_starts[line - 1] + 1

    @cached_property
    def _line_starts(self) -> Sequence[int]:
        return line_starts(self.text)[:-1]


def line_starts(text: str) -> Sequence[int]:
    """The offset of each line, and of the one that would follow the last. A file may have millions."""

    return array("q", chain([0], map(re.Match.end, re.finditer("\n", text)), [len(text) + 1]))


class Node:
    """One member of a document."""

    __slots__ = ("data", "document", "route")

    def __init__(self, document: Document, route: Route, data: Any) -> None:
        self.document = document
        self.route = route
        self.data = data

    def __repr__(self) -> str:
        return str(say("<Node {}:{}>", Location(self.document.path), self.label()))

    def get(self, key: str) -> Node | None:
        if isinstance(self.data, dict) and key in self.data:
            return Node(self.document, (*self.route, key), self.data[key])
        return None

    def at(self, *keys: str) -> Node | None:
        node: Node | None = self
        for key in keys:
            node = node and node.get(key)
        return node

    def value(self, *keys: str) -> Any:
        """The plain data below `keys`, or None."""
        node = self.at(*keys)
        return node.data if node else None

    def items_under(self, key: str) -> list[Node]:
        """The items of the list under `key`; none if there is no such list."""
        listed = self.get(key)
        return listed.items() if listed else []

    def strings(self, *keys: str) -> list[str]:
        """The strings of the list below `keys`; none if something else is there."""
        found = self.value(*keys)
        return [item for item in found if isinstance(item, str)] if isinstance(found, list) else []

    def members(self) -> dict[str, Node]:
        if not isinstance(self.data, dict):
            return {}
        return {key: Node(self.document, (*self.route, key), data) for key, data in self.data.items()}

    def items(self) -> list[Node]:
        if not isinstance(self.data, list):
            return []
        return [Node(self.document, (*self.route, index), data) for index, data in enumerate(self.data)]

    def walk(self) -> Iterator[Node]:
        """This node and all below it."""
        yield self
        if isinstance(self.data, dict | list):
            for child in (*self.members().values(), *self.items()):
                yield from child.walk()

    @property
    def key(self) -> str:
        """The member's name as the file spells it, so never text that a client pasted in."""
        if not self.route:
            return ""
        return self._step(len(self.route) - 1) if self.document.is_rewritten else str(self.route[-1])

    @property
    def shown_key(self) -> Message:
        """`key`, fit to print even where it is none that a client knows."""
        return Name(self.key)

    def label(self, start: int = 0) -> Message:
        """The route from step `start` on, written `args.1`."""
        return joined(".", (Name(self._step(index)) for index in range(max(start, 0), len(self.route))))

    def _step(self, index: int) -> str:
        return self.document.as_written(self.route[: index + 1], key=True) or str(self.route[index])

    @property
    def spans(self) -> Spans:
        return self.document.spans(self.route)

    @property
    def line(self) -> int:
        key, value = self.spans
        return self.document.position((key or value).start)[0]


class MergedNode(Node):
    """Tables of several files merged key by key. It stands at the winning one, and each member at its own file."""

    __slots__ = ("layers",)

    def __init__(self, layers: list[Node]) -> None:
        self.layers = layers
        top = layers[-1]
        super().__init__(top.document, top.route, {key: node.data for key, node in self.members().items()})

    def get(self, key: str) -> Node | None:
        found = [node for layer in self.layers if (node := layer.get(key))]
        return merge(found) if found else None

    def members(self) -> dict[str, Node]:
        keys = dict.fromkeys(key for layer in self.layers for key in layer.data)
        return {key: node for key in keys if (node := self.get(key))}


class OverlaidNode(MergedNode):
    """A table laid over others, whose members replace theirs whole. Only those named in `merging` are merged."""

    __slots__ = ("_merging",)

    def __init__(self, layers: list[Node], merging: Sequence[str] = ()) -> None:
        self._merging = merging
        super().__init__(layers)

    def get(self, key: str) -> Node | None:
        if key in self._merging:
            return super().get(key)
        return next(filter(None, (layer.get(key) for layer in reversed(self.layers))), None)


class _TablesWithJoinedLists(MergedNode):
    __slots__ = ()

    def get(self, key: str) -> Node | None:
        found = [node for layer in self.layers if (node := layer.get(key))]
        return merge_with_lists(found) if found else None


class _JoinedLists(Node):
    """It stands at the last list, and each item at its own."""

    __slots__ = ("_lists",)

    def __init__(self, lists: list[Node]) -> None:
        self._lists = lists
        super().__init__(lists[-1].document, lists[-1].route, [item for each in lists for item in each.data])

    def items(self) -> list[Node]:
        return [item for each in self._lists for item in each.items()]


def merge_with_lists(layers: list[Node]) -> Node:
    """As `merge`, but lists are joined, the lowest first."""
    if len(layers) > 1 and all(isinstance(layer.data, list) for layer in layers):
        return _JoinedLists(layers)
    merged = merge(layers)
    return _TablesWithJoinedLists(merged.layers) if isinstance(merged, MergedNode) else merged


def merge(layers: list[Node]) -> Node:
    """Lay nodes over each other, lowest first: tables merge, anything else replaces."""
    first = len(layers) - 1
    while first and isinstance(layers[first].data, dict) and isinstance(layers[first - 1].data, dict):
        first -= 1
    return MergedNode(layers[first:]) if first < len(layers) - 1 else layers[-1]


def as_typed(node: Node) -> str | None:
    """The characters of a string, number, boolean or date, which its data may have lost: 3.10 parses as 3.1.

    None for anything else, or if they stand elsewhere.
    """
    document = node.document
    if node.data is None or isinstance(node.data, dict | list):
        return None
    if isinstance(node.data, str):
        return document.as_written(node.route) or node.data
    start, end = node.spans.value
    typed = document.text[start:end]
    if document.format != "yaml":
        return typed
    typed = typed.split()[-1]  # an anchor or a tag may come first
    return None if typed.startswith("*") else typed
