"""What a client is to the rest of mcpenv."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Literal, NamedTuple

from mcpenv.model.document import Route
from mcpenv.model.host import Host
from mcpenv.model.prediction import Scope
from mcpenv.model.spelling import Spelling

if TYPE_CHECKING:
    from mcpenv.clients.reading import Reading

Basis = Literal["measured", "source", "documented", "reported", "unknown"]
BASES: tuple[Basis, ...] = ("measured", "source", "documented", "reported", "unknown")


class Fact(NamedTuple):
    topic: str
    text: str
    basis: Basis


class Place(NamedTuple):
    """Where a new server of one scope is written: a file, and the route to its table of servers."""

    path: str
    table: Route


class Client(NamedTuple):
    name: str
    title: str
    spelling: Spelling
    load: Callable[[Reading], None]  # finds the client's files and predicts their entries
    places: Callable[[Host], dict[Scope, Place]]  # the usual scope first
    from_launcher: bool = False  # an app, which may not have this shell's environment
