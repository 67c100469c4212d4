"""`mcpenv secrets --stored`: every stored value, and the entries that take it."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import NamedTuple

from mcpenv.edit.secrets.links import Link, holdings_of
from mcpenv.edit.secrets.ownership import Ownership
from mcpenv.edit.secrets.private_files import StoreError
from mcpenv.edit.secrets.stores import FileStore, Keychain
from mcpenv.model.prediction import Prediction
from mcpenv.runtime.secrets_file import KEYCHAIN_ROOT
from mcpenv.text.errors import FileError
from mcpenv.text.message import Message, say


class StoredValue(NamedTuple):
    link: Link
    name: str
    length: int | None  # None if an entry asks for it, and it is not there
    users: list[Prediction]


class Stock(NamedTuple):
    values: list[StoredValue]
    unread: list[Message]  # why some place is left out


def take_stock(ownership: Ownership) -> Stock:
    links = {link.where: link for link in _known_places(ownership)}
    users: dict[tuple[str, str], list[Prediction]] = {}
    for server in ownership.everywhere.entries():
        links |= {link.where: link for link in ownership.links(server)}
        try:
            for holding in holdings_of(server, ownership.stores):
                users.setdefault((holding.link.where, holding.name), []).append(server)
        except (StoreError, FileError):
            continue  # its place is reported below
    stock = Stock([], [])
    for where, link in sorted(links.items()):
        try:
            values = link.values()
        except (StoreError, FileError) as error:
            why = error.message if isinstance(error, FileError) else error.shown
            stock.unread.append(say("{}: {}", link.store.shown(where), why))
            continue
        asked = (name for place, name in users if place == where)
        for name in dict.fromkeys([*values, *asked]):
            length = len(values[name]) if name in values else None
            stock.values.append(StoredValue(link, name, length, users.get((where, name), [])))
    return stock


def _known_places(ownership: Ownership) -> Iterator[Link]:
    """A keychain cannot be listed, so only what the ledger names is known of it."""
    for store in ownership.stores:
        yield from _files_of(store)
    for where in ownership.ledger.places:
        if where.startswith(KEYCHAIN_ROOT):
            yield Link("keyring", Keychain(), where, where, where.rpartition("/")[2])


def _files_of(store: FileStore) -> Iterator[Link]:
    for folder, _, names in os.walk(store.root):
        is_of_client = os.path.dirname(folder) == store.root
        for name in (name for name in names if not name.startswith(".")):
            path = os.path.join(folder, name)
            yield Link("secrets", store, path, path) if is_of_client else Link("pasted", store, path, path, name)
