"""Where Claude Code takes servers from, and where people wrongly expect it to."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial

from mcpenv.clients.claude_code import agents, plugins
from mcpenv.clients.claude_code.settings import (
    STATE,
    STRICT,
    SettingsFiles,
    config_folder,
    managed_folder,
    project_folder,
)
from mcpenv.clients.kit import tables
from mcpenv.clients.kit.client import ends_with
from mcpenv.clients.kit.reading import Reading
from mcpenv.clients.kit.sources import Source
from mcpenv.model.document import Node
from mcpenv.model.prediction import Scope
from mcpenv.syntax.jsonc import JsonDocument
from mcpenv.text.errors import MissingFileError
from mcpenv.text.message import say

_NO_SERVERS_HERE = (".claude/settings.json", ".claude/settings.local.json", ".claude/mcp.json", ".claude/.mcp.json")


def discover(reading: Reading) -> Iterator[Source]:
    """Strongest first."""
    host, settings = reading.host, reading.once(SettingsFiles)
    if reading.configs:
        yield from _asked_for(reading, settings)
        return
    yield from _source(reading, reading.load(host.below(managed_folder(host), "managed-mcp.json"), STRICT), "managed")
    for layer in reversed(settings.managed):
        yield from _source(reading, layer, "managed", "managedMcpServers")
    if "--strict-mcp-config" in host.arguments:
        yield from _on_command_line(reading)
        return
    yield from _agents(reading)
    yield from _on_command_line(reading)
    yield from _source(reading, settings.project, "local")
    installed = list(plugins.installed(reading, settings))
    in_use = {source.plugin.folder for source in installed if source.plugin}
    folders = (host.up_to_git_root() or [host.cwd]) if host.portable else host.ancestors()
    for folder in folders:
        yield from _in_folder(reading, folder, is_installed=folder in in_use)
    yield from _source(reading, settings.state, "user")
    _note_other_projects(reading, settings.state, settings.project)
    if settings.state and (backups := host.below(config_folder(host), "backups")):
        reading.backup_folders.append(backups)
    yield from installed


def _in_folder(reading: Reading, folder: str, *, is_installed: bool) -> Iterator[Source]:
    """In a plugin's own repository, `.mcp.json` is the plugin's if it is written as only a plugin's can be."""
    host = reading.host
    path = host.resolve(folder, ".mcp.json")
    if host.arguments and path in reading.searched:
        return  # --mcp-config names it too
    if not host.files.is_dir(host.resolve(folder, host.path.dirname(plugins.MANIFEST))):
        yield from _source(reading, reading.load(path, STRICT), "project")
        return
    is_plugins = host.portable or plugins.suits_only_a_plugin(reading.peek(path))
    if not is_plugins:
        yield from _source(reading, reading.load(path, STRICT), "project")
    if not is_installed:
        yield from plugins.sources_of(reading, "plugin", folder, with_usual=is_plugins)


def _agents(reading: Reading) -> Iterable[Source]:
    host = reading.host
    above = host.up_to_git_root() or [host.cwd]
    scopes: dict[str, Scope] = {host.resolve(folder, ".claude", "agents"): "project" for folder in above}
    if own := host.below(config_folder(host), "agents"):
        scopes[own] = "user"
    folders = [(folder, scope) for folder, scope in scopes.items() if host.files.is_dir(folder)]
    if not folders:
        return ()

    return agents.in_folders(reading, folders)


def _on_command_line(reading: Reading) -> Iterator[Source]:
    """Each value of `--mcp-config` is a file or JSON. The last wins, and a faulty one ends the client."""
    host = reading.host
    for value in dict.fromkeys(reversed(host.options("--mcp-config", several=True))):
        if value.lstrip().startswith("{"):
            root = reading.load(host.resolve("--mcp-config"), STATE, read=partial(JsonDocument, text=value))
        elif host.files.exists(path := host.resolve(host.arguments_folder, value)):
            root = reading.load(path, STATE)
        else:
            reading.report(path, MissingFileError(path, say("no such file, though --mcp-config names it")), "stops-all")
            reading.give_up(path)
            continue
        yield from _source(reading, root, "local")


def _asked_for(reading: Reading, settings: SettingsFiles) -> Iterator[Source]:
    for path in reading.configs:
        if ends_with(path, _NO_SERVERS_HERE):
            reading.load(path, STRICT)  # for its syntax alone
        elif ends_with(path, [".claude.json"]):
            settings.state = reading.load(path, STATE)
            project = settings.state_of(project_folder(reading.host))
            _note_other_projects(reading, settings.state, project)
            yield from _source(reading, project, "local")
            yield from _source(reading, settings.state, "user")
        elif path.endswith(".md"):
            own = config_folder(reading.host)
            yield from agents.in_file(reading, path, "user" if own and reading.host.contains(own, path) else "project")
        else:
            yield from _shared(reading, path)


def _note_other_projects(reading: Reading, state: Node | None, this: Node | None) -> None:
    projects = state and state.get("projects")
    if not projects:
        return
    for project in projects.members().values():
        if project.value("mcpServers") and not (this and this.route == project.route):
            reading.other_projects.append((reading.client.name, project))


def _shared(reading: Reading, path: str) -> Iterator[Source]:
    host = reading.host
    folder = host.resolve(path, "..", "..") if ends_with(path, [plugins.MANIFEST]) else host.path.dirname(path)
    # Whoever checks a plugin's own files means them as the plugin.
    may_be_plugin = ends_with(path, (".mcp.json", plugins.MANIFEST)) and host.files.is_file(path)
    if may_be_plugin and host.files.is_dir(host.resolve(folder, host.path.dirname(plugins.MANIFEST))):
        is_read = host.resolve(folder, plugins.MANIFEST) in reading.searched
        return iter(()) if is_read else plugins.sources_of(reading, "plugin", folder)
    return _source(reading, reading.load(path, STRICT), "project")


def _source(reading: Reading, root: Node | None, scope: Scope, key: str | None = None) -> Iterator[Source]:
    if root:
        yield Source(root, reading.client.name, scope, key)


def report_strays(reading: Reading) -> None:
    host = reading.host
    if reading.configs:
        for named in reading.configs:
            if ends_with(named, _NO_SERVERS_HERE):
                tables.report_stray(reading, named)
        return
    for path in reading.once(SettingsFiles).paths:
        tables.report_stray(reading, path)
    tables.report_misnamed(reading, (host.resolve(".claude"), config_folder(host)), ["claude_code_config.json"])
    # In a project, a file of this name is a sample for Claude Desktop.
    tables.report_stray(reading, host.below(config_folder(host), "claude_desktop_config.json"))
    if host.home and not host.contains(host.home, host.cwd):
        tables.report_stray(reading, host.at_home(".mcp.json"), say("outside the home folder"))
    if not host.files.exists(host.resolve(".mcp.json")):
        # Unless Claude Code was asked for, the file may well be another program's.
        tables.report_stray(reading, host.resolve("mcp.json"), may_be_meant=not reading.borrowing)
    if host.cwd != host.home:
        tables.report_stray(reading, host.resolve(".claude.json"))
    tables.report_moved(reading, host.at_home(".claude.json"), "CLAUDE_CONFIG_DIR")
