"""The places in a store that an entry names, and the values that it takes from them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from mcpenv.edit.formats.editor import EditError
from mcpenv.edit.secrets.own_lines import RunWords, own_line, strings_of
from mcpenv.edit.secrets.stores import FileStore, Keychain, Store
from mcpenv.machine.ledger import LAYOUT
from mcpenv.model.document import Route
from mcpenv.model.prediction import Prediction
from mcpenv.model.value import Field
from mcpenv.runtime import secrets_file
from mcpenv.runtime.env_file import is_open
from mcpenv.runtime.run_command import ONLY_MARKS
from mcpenv.runtime.secrets_file import KEYCHAIN_ROOT
from mcpenv.text import placeholders
from mcpenv.text.message import say

LinkKind = Literal["secrets", "keyring", "env-file", "pasted"]


class Link(NamedTuple):
    kind: LinkKind
    store: Store
    where: str
    spelled: str  # the option's value, or the placeholder
    name: str | None = None  # None for a file of several values

    def values(self) -> dict[str, str]:
        """Raises `StoreError` or `FileError`."""
        text = self.store.read(self.where)
        if not text:
            return {}
        return {self.name: text} if self.name else secrets_file.parse(self.where, text)

    def text_with(self, values: Mapping[str, str]) -> str:
        return values[self.name] if self.name else secrets_file.render(self.values() | dict(values))


class Holding(NamedTuple):
    """One stored value that an entry takes. It may not be there yet, as on a teammate's machine."""

    server: Prediction
    name: str
    link: Link
    is_variable: bool = False  # it arrives under its own name, with no mark or placeholder

    def read(self) -> str | None:
        return self.link.values().get(self.name)


def links_of(server: Prediction, stores: Sequence[FileStore]) -> list[Link]:
    """Only those in a store, so that no config can have a value written elsewhere. Later ones win."""
    host = server.host
    links: list[Link] = []

    def add_file(kind: LinkKind, path: str, spelled: str) -> None:
        where = host.resolve(host.expand_home(path))
        if store := next((store for store in stores if host.contains(store.root, where)), None):
            links.append(Link(kind, store, where, spelled, host.path.basename(where) if kind == "pasted" else None))

    for field in server.fields:
        if field.role == "env-file":
            add_file("env-file", field.reveal_known(), field.reveal_written())
        for found in field.references:
            if found.form == placeholders.FILE:
                add_file("pasted", found.text.partition(":")[2][:-1], found.text)
    if line := own_line(server):
        for path in line.values("--secrets"):
            add_file("secrets", path, path)
        for word in line.values("--keyring"):
            name, _, place = word.partition("=")
            if place.startswith(KEYCHAIN_ROOT):
                links.append(Link("keyring", Keychain(), place, word, name))
    return links


def marks_in(server: Prediction) -> list[str]:
    return list(dict.fromkeys(secrets_file.marked_names(repr(server.entry.data))))


def holdings_of(server: Prediction, stores: Sequence[FileStore], new_name: str | None = None) -> Iterator[Holding]:
    """`new_name` may be one that the client's own env file lacks. Raises `StoreError` or `FileError`."""
    links = links_of(server, stores)
    yield from (Holding(server, link.name, link) for link in links if link.kind == "pasted" and link.name)
    sources = [link for link in links if link.kind in ("secrets", "keyring")]
    offered = {}
    for link in sources:
        names = [link.name] if link.name else link.values()
        offered.update(dict.fromkeys(names, link))
    files = [link for link in sources if link.kind == "secrets"]
    marked = marks_in(server)
    for name in marked:
        if source := offered.get(name) or next(reversed(files), None):
            yield Holding(server, name, source)
    line = RunWords.of(server)
    variables = {} if line is None or line.values(ONLY_MARKS) else offered
    for link in links:
        if link.kind == "env-file":
            variables |= dict.fromkeys(filter(None, [*link.values(), new_name]), link)
    for name, link in variables.items():
        if name not in marked and not _sets_itself(server, name):
            yield Holding(server, name, link, is_variable=True)


def _sets_itself(server: Prediction, name: str) -> bool:
    value = server.env.get(name)
    return isinstance(value, Field) and not is_open(name, value.reveal_known())


def repointed(server: Prediction, moves: Mapping[Link, str]) -> dict[Route, str]:
    """The entry's texts that change when it names other places of the same stores. Raises `EditError`."""
    before = strings_of(server)
    texts = dict(before)
    for link, where in moves.items():
        old, new = ([LAYOUT, *re.findall(r"[^/\\]+", path[len(link.store.root) :])] for path in (link.where, where))
        pattern = r"([/\\]+)".join(map(re.escape, old)) + r"(?![\w.-])"
        if not any(re.search(pattern, text) for text in texts.values()):
            raise EditError(say("its place in the store is not written out in the entry"))
        texts = {route: re.sub(pattern, r"\g<1>".join(new), text) for route, text in texts.items()}
    return {route: text for route, text in texts.items() if text != before[route]}
