"""Where a client keeps its servers, going by its manifest."""

from __future__ import annotations

from collections.abc import Iterator

from mcpenv.clients.kit import paths, tables
from mcpenv.clients.kit.behaviour import ConfigFiles
from mcpenv.clients.kit.client import Client, Code, ends_with
from mcpenv.clients.kit.profile.layers import predict_all
from mcpenv.clients.kit.reading import Reading
from mcpenv.clients.kit.sources import Place, Source
from mcpenv.model.host import Host
from mcpenv.model.prediction import Scope
from mcpenv.text.message import say

_STRONGEST_FIRST: tuple[Scope, ...] = ("managed", "local", "project", "user")


def places(client: Client, host: Host) -> dict[Scope, Place]:
    where = client.behaviour.files
    scopes: tuple[Scope, ...] = (where.usual_scope, "project", "user", "local")
    found = {scope: _in_use(where, host, scope, avoiding=client.borrows) for scope in scopes}
    return {scope: Place(path, tuple(where.root)) for scope, path in found.items() if path}


def discover(reading: Reading) -> Iterator[Source]:
    client, trust = reading.client, reading.behaviour.trust
    for path, scope in reading.paths(*_searched(reading.behaviour.files, reading.host)):
        borrowed = ends_with(path, client.borrows)
        trusted = scope in ("managed", "user") or _is_trusted(reading, path)
        # Without a list of trusted folders to go by, a fault is judged as it will be once the folder is trusted.
        grammar = (
            reading.grammar
            if trusted or not (trust.file or trust.records)
            else reading.grammar._replace(rejection="ignored")
        )
        root = reading.load(path, grammar, borrowed=borrowed)
        if (root := root and root.at(*client.spelling.above)) and isinstance(root.data, dict):
            yield Source(root, client.name, scope, borrowed=borrowed, trusted=trusted)


def predict(reading: Reading, sources: list[Source]) -> None:
    if sources:
        predict_all(reading, sources)


def report_strays(reading: Reading) -> None:
    host, where = reading.host, reading.behaviour.files
    if reading.configs:
        return
    searched = [(path, scope) for path, scope in _searched(where, host) if path not in reading.borrowed]
    if not (searched or reading.borrowing):
        return
    for path in paths.resolved(host, where.strays):
        tables.report_stray(reading, path, may_be_meant=True)
    if where.first_only:
        for used, scope in searched:
            for other in _candidates(where, host, scope):
                if used and other != used:
                    tables.report_stray(reading, other, say("while {} exists", host.shown(used)))
    if not reading.behaviour.syntax.lenient:
        tables.report_misnamed(reading, _own_folders(host, searched), ("config.json", "settings.json"))


def _is_trusted(reading: Reading, path: str) -> bool:
    """A folder is trusted if one that the client lists holds this file. One that is asked for needs no trust."""
    host, trust = reading.host, reading.behaviour.trust
    if reading.configs or not (trust.needed and host.files.exists(path)):
        return True
    for folder in paths.resolved(host, trust.records):
        records = (reading.peek(host.resolve(folder, name)) for name in host.files.names_in(folder))
        if any(record and host.same_path(str(record.value("root")), host.cwd) for record in records):
            return True
    for record in filter(None, map(reading.peek, paths.resolved(host, trust.file))):
        if trust.everywhere and record.value(*trust.everywhere) is True:
            return True
        if any(host.contains(host.expand_home(folder), path) for folder in record.strings(*trust.folders)):
            return True
    return False


def _searched(where: ConfigFiles, host: Host) -> list[tuple[str | None, Scope]]:
    if where.first_only or where.migrated:
        return [(_in_use(where, host, scope), scope) for scope in _STRONGEST_FIRST]
    return [(path, scope) for scope in _STRONGEST_FIRST for path in _candidates(where, host, scope)]


def _own_folders(host: Host, searched: list[tuple[str | None, Scope]]) -> Iterator[str]:
    """The folder of each file, and for a project's file those between it and the project."""
    for path, scope in searched:
        above = host.ancestors(path)[1:] if path else []
        folders = above[:1] if scope == "user" else [folder for folder in above if host.contains(host.cwd, folder)]
        yield from (folder for folder in folders if folder not in (host.cwd, host.home))


def _in_use(where: ConfigFiles, host: Host, scope: Scope, avoiding: tuple[str, ...] = ()) -> str | None:
    """The first of a scope's files that exists, else the one to create."""
    every = _candidates(where, host, scope)
    found = [path for path in every if not ends_with(path, avoiding)] or every
    older = paths.resolved(host, where.migrated) if scope == "user" else []
    if len(found) + len(older) < 2:
        return found[0] if found else None
    if existing := next(filter(host.files.exists, [*found, *older]), None):
        return existing
    if not found:
        return None
    return found[-1] if where.first_only else found[0]


def _candidates(where: ConfigFiles, host: Host, scope: Scope) -> list[str]:
    by_scope = {"managed": where.managed, "local": where.local, "project": where.project, "user": where.user}
    return paths.resolved(host, by_scope[scope])


CODE = Code(discover=discover, predict=predict, report_strays=report_strays, places=places)
