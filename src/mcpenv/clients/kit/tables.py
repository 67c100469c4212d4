"""Finds the table of servers in a file, and the servers that stand where the client does not look."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from mcpenv.clients.kit.reading import Reading
from mcpenv.model.causes import BareEntry, RepeatedServer, RepeatedTable, StrayEnv, StrayServers, WrongTable
from mcpenv.model.document import Node
from mcpenv.text.message import Message, say
from mcpenv.text.parts import Name
from mcpenv.text.slips import meant

_STARTING_KEYS = frozenset({"command", "cmd", "url", "uri", "httpUrl", "serverUrl"})
_EXPECTED_NAMES = ("mcp.json", "mcp.jsonc", ".mcp.json", "mcp_config.json", "mcp-config.json", "mcp_servers.json")
_TABLE_NAMES = frozenset(
    "mcpservers mcpserver servers contextservers mcp chatmcpservers githubcopilotmcpservers".split()
    + "githubcopilotchatmcpservers githubcopilotchatmcp".split()
)


def servers_in(
    reading: Reading, root: Node | None, key: str | None = None, *, bare: bool = False, settings: bool = False
) -> list[Node]:
    """The entries under the client's root key, or at the top if it takes a `bare` map.

    A `settings` file holds much besides servers, so less of it can be a mistake.
    """
    if root is None:
        return []
    key = key or reading.client.spelling.root
    table = root.get(key)
    if table is None and bare and not any(_tables(root)):
        return [node for node in root.members().values() if isinstance(node.data, dict)]
    if table and not isinstance(table.data, dict):
        if table.data is not None:
            reading.report_at(table, table)
        return []
    _report_other_tables(reading, root, key, settings)
    if table is None:
        return []
    entries = table.members()
    if (wanted := reading.host.only_servers) is not None:
        return [node for name, node in entries.items() if name in wanted]
    if not reading.accepted(root):
        return list(entries.values())
    client, unloaded = reading.client.name, reading.unloaded
    unloaded += (RepeatedServer(client, entries[name]) for name in table.document.repeated_keys(table.data))
    if key in root.document.repeated_keys(root.data):
        unloaded.append(RepeatedTable(client, table))
    return list(entries.values())


def listed_servers(reading: Reading, root: Node) -> list[Node]:
    """The entries of a client that keeps them in a list."""
    spelling = reading.client.spelling
    found = root.get(spelling.root)
    if found and found.data and not isinstance(found.data, list):
        reading.report_at(found, "not-a-list")
    _report_other_tables(reading, root, spelling.root, settings=True)
    entries = found.items() if found else []
    if (wanted := reading.host.only_servers) is not None:
        return [node for node in entries if str(node.value(spelling.name_key or "")) in wanted]
    return entries


def servers_anywhere(reading: Reading, root: Node) -> list[Node]:
    """The entries of a file whose client is unknown: under any client's key, else at the top."""
    if reading.client.spelling.root in root.data:
        return servers_in(reading, root, settings=True)
    return [node for table in _tables(root) for node in _entries(table)] or _entries(root)


def report_stray(
    reading: Reading, path: str | None, condition: Message | None = None, *, may_be_meant: bool = False, but: str = ""
) -> None:
    """Report servers in a file that the client takes none from. `condition` says when: "while X is set".

    The key `but` is read after all.
    """
    root = reading.peek(path) if path and (not reading.configs or path in reading.configs) else None
    if root is None:
        return
    client, loaded = reading.client, {server.name for server in reading.servers}
    for table in _tables(root, but):
        if lost := [node for node in _entries(table) if node.key not in loaded]:
            files = list(dict.fromkeys(place.path for place in client.places(reading.host).values()))
            stray = StrayServers(
                client.name, table, lost, condition=condition, read_files=files, may_be_meant=may_be_meant
            )
            reading.unloaded.append(stray)


def report_moved(reading: Reading, usual: str | None, variable: str) -> None:
    """Report servers in the usual user file, where a variable points the client at another."""
    if reading.host.environ.text(variable) and usual not in reading.searched:
        deliberate = any(server.scope == "user" for server in reading.servers)
        report_stray(reading, usual, say("while {} is set", Name(variable)), may_be_meant=deliberate)


def report_misnamed(reading: Reading, folders: Iterable[str | None], names: Iterable[str] = ()) -> None:
    """Report the files that people expect a client to read in its own folders."""
    host, searched = reading.host, reading.searched
    for folder in dict.fromkeys(folders):
        if not (present := host.files.names_in(folder) if folder else ()):
            continue
        right = [host.path.basename(path) for path in searched if host.path.dirname(path) == folder]
        for name in present:
            is_expected = name in (*_EXPECTED_NAMES, *names) or _is_misspelt(name, right, present)
            if is_expected and (path := host.below(folder, name)) not in searched:
                report_stray(reading, path)


def _is_misspelt(name: str, right: list[str], present: Sequence[str]) -> bool:
    """`settings.json.json`, as Windows saves it while it hides endings, or `setting.json`.

    Beside the right file, a like name is most often a backup.
    """
    if not right or not set(right).isdisjoint(present) or not name.endswith((".json", ".jsonc", ".toml", ".yaml")):
        return False

    return name.rpartition(".")[0] in right or meant(name, right) is not None


def is_server(node: Node) -> bool:
    return isinstance(node.data, dict) and any(isinstance(node.data.get(key), str | list) for key in _STARTING_KEYS)


def is_remote(node: Node) -> bool:
    return any(node.get(key) for key in _STARTING_KEYS - {"command", "cmd"})


def _entries(table: Node) -> list[Node]:
    return [node for node in table.members().values() if is_server(node)]


def _tables(root: Node, skipped: str = "") -> Iterator[Node]:
    """Every table of servers, under any client's key."""
    if not isinstance(root.data, dict):
        return
    for key in root.data:
        if key != skipped and _names_table(key):
            table = root.get(key)
            for candidate in (table, table and table.get("servers"), table and table.get("mcpServers")):
                if candidate and _entries(candidate):
                    yield candidate


def _names_table(key: str) -> bool:
    plain = key.strip().lower().replace("_", "").replace("-", "").replace(".", "").replace(" ", "")
    if plain in _TABLE_NAMES or not plain.startswith(("m", "s", "c")) or not 6 <= len(plain) <= 15 or "v" not in plain:
        return plain in _TABLE_NAMES

    return meant(plain, _TABLE_NAMES, shortest=7) is not None


def _report_other_tables(reading: Reading, root: Node, key: str, settings: bool) -> None:
    table = root.get(key)
    loaded = table.members() if table else {}
    others = list(_tables(root, key))
    if not settings:
        others.append(root)
        if table is None and is_server(root):
            reading.unloaded.append(BareEntry(reading.client.name, root, key))
    for table in others:
        lost = [node for node in _entries(table) if node.key not in loaded and node.route != (*root.route, key)]
        if lost:
            reading.unloaded.append(WrongTable(reading.client.name, table, lost, root, key))
    if not settings and loaded and (env := root.get("env")) and env.members():
        reading.unloaded.append(StrayEnv(reading.client.name, env, reading.client.spelling.env))
