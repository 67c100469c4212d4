"""One set-up, written out for any client.

How each client spells things is stated here afresh, so that a help line is not held against the table it came from.
In any text, `@{NAME}` stands for that client's placeholder and `@ROOT` for the scratch folder.
"""

import json
import re
from collections.abc import Mapping
from typing import NamedTuple

import pytest
import yaml

import mcpenv
from tests.scratch import WINDOWS


class Client(NamedTuple):
    user_file: str | None
    project_file: str | None
    form: str | None = None
    root: str = "mcpServers"
    keys: Mapping = {}  # where they differ from command, args, env, url and headers
    local: Mapping = {}  # what a local entry needs besides
    remote: Mapping | None = {}


_HTTP = {"type": "http"}
CLIENTS = {
    "claude-code": Client(".claude.json", ".mcp.json", "${NAME}", remote=_HTTP),
    "codex": Client(".codex/config.toml", ".codex/config.toml", root="mcp_servers", keys={"headers": "http_headers"}),
    "gemini-cli": Client(".gemini/settings.json", ".gemini/settings.json", "${NAME}", keys={"url": "httpUrl"}),
    "copilot-cli": Client(".copilot/mcp-config.json", ".github/mcp.json", "${NAME}", remote=_HTTP),
    "opencode": Client(
        ".config/opencode/opencode.json",
        "opencode.json",
        "{env:NAME}",
        "mcp",
        {"env": "environment"},
        {"type": "local"},
        {"type": "remote"},
    ),
    "qwen-code": Client(".qwen/settings.json", ".qwen/settings.json", "${NAME}", keys={"url": "httpUrl"}),
    "typescript-sdk": Client(None, "servers.json", remote=None),
    "python-sdk": Client(None, "servers.json", remote=None),
    "vscode": Client(".config/Code/User/mcp.json", ".vscode/mcp.json", "${env:NAME}", "servers", remote=_HTTP),
    "cursor": Client(".cursor/mcp.json", ".cursor/mcp.json", "${env:NAME}"),
    "claude-desktop": Client(".config/Claude/claude_desktop_config.json", None, remote=None),
    "windsurf": Client(".codeium/windsurf/mcp_config.json", ".devin/mcp_config.json", "${env:NAME}"),
    "zed": Client(".config/zed/settings.json", ".zed/settings.json", root="context_servers"),
    "cline": Client(
        ".cline/data/settings/cline_mcp_settings.json", None, "${env:NAME}", remote={"type": "streamableHttp"}
    ),
    "goose": Client(
        ".config/goose/config.yaml",
        None,
        root="extensions",
        keys={"command": "cmd", "env": "envs", "url": "uri"},
        local={"name": "s", "type": "stdio", "enabled": True},
        remote={"name": "s", "type": "streamable_http", "enabled": True},
    ),
    "kiro": Client(".kiro/settings/mcp.json", ".kiro/settings/mcp.json", "${NAME}"),
    "junie": Client(".junie/mcp/mcp.json", ".junie/mcp/mcp.json"),
}


class Group(frozenset):
    """Names of clients. `GROUP - "a b"` and `GROUP & "a b"` take further names."""

    def __new__(cls, names):
        found = super().__new__(cls, names.split() if isinstance(names, str) else names)
        assert found.issubset(CLIENTS)
        return found

    def __sub__(self, other):
        return Group(self.difference(Group(other)))

    def __and__(self, other):
        return Group(self.intersection(Group(other)))

    def __or__(self, other):
        return Group(self.union(Group(other)))


ALL = Group(CLIENTS)
SDKS = Group("typescript-sdk python-sdk")
RELEASES = {"vscode": "vscode@1.139.1"}  # the one that was measured, where later ones differ
REMOTE = Group(name for name, client in CLIENTS.items() if client.remote is not None)
WITH_PROJECT_FILE = Group(name for name, client in CLIENTS.items() if client.project_file) - SDKS
EXPANDING = Group(name for name, client in CLIENTS.items() if client.form)
LITERAL = SDKS | "codex claude-desktop zed goose"
INHERITING = Group("claude-code copilot-cli opencode qwen-code vscode zed goose")
FILTERING = SDKS | "codex claude-desktop cline"
UNSURE = Group("cursor windsurf kiro junie")  # much about them is not known

_WRAPPERS = [f"bin/{name}" for name in "podman wsl.exe op uv mcpenv cmd".split()]
URL = "https://wiki.example.com/mcp"
TOKEN = "Zq7Lm2Xv9Rt4Kp8Wn3Bc6Hd1Fy5Gs0Ja"


def local(line="npx -y demo-mcp", *args, **keys):
    command, *words = line.split()
    return {"command": command, "args": [*words, *args], **keys}


def remote(url=URL, **keys):
    return {"url": url, **keys}


def bearer(token, **keys):
    return remote(headers={"Authorization": f"Bearer {token}"}, **keys)


class Setup(NamedTuple):
    """`entry` is the server "s". `raw` is added to it as it is, and `beside` to the file's top level."""

    entry: Mapping | None
    exported: Mapping
    files: Mapping
    raw: Mapping
    beside: Mapping
    shared: bool  # it stands in the project's file, not the user's
    cwd: str
    host: Mapping

    def write(self, scratch, name):
        """Returns the paths to hand to a client that has no files of its own."""
        client = CLIENTS[name]
        for path, content in (dict.fromkeys(_WRAPPERS, "#!/bin/sh\n") | self.files).items():
            scratch.write(path, spelt(content, name, scratch))
        scratch.cwd = scratch.root / self.cwd
        scratch.cwd.mkdir(parents=True, exist_ok=True)
        if self.entry is None:
            return []
        data = spelt({client.root: {"s": entry_for(name, self.entry) | self.raw}, **self.beside}, name, scratch)
        path = f"project/{client.project_file}" if self.shared or name in SDKS else f"home/{client.user_file}"
        written = scratch.write(path, serialised(path, data))
        return [] if client.user_file else [written]

    def check(self, scratch, name, **host):
        paths = self.write(scratch, name)
        exported = spelt(self.exported, name, scratch)
        return mcpenv.check(
            paths,
            clients=RELEASES.get(name, name),
            host=scratch.host(exported, **{"platform": "linux", **self.host, **host}),
        )


def setup(entry=None, *, exported=None, files=None, raw=None, beside=None, shared=False, cwd="project", **host):
    return Setup(entry, exported or {}, files or {}, raw or {}, beside or {}, shared, cwd, host)


def entry_for(name, entry):
    client = CLIENTS[name]
    entry = dict(entry)
    if name == "opencode" and "args" in entry:
        entry["command"] = [entry["command"], *entry.pop("args")]
    extra = client.remote if "url" in entry else client.local
    return extra | {client.keys.get(key, key): value for key, value in entry.items()}


def spelt(data, name, scratch):
    if isinstance(data, Mapping):
        return {key: spelt(value, name, scratch) for key, value in data.items()}
    if isinstance(data, list):
        return [spelt(item, name, scratch) for item in data]
    if not isinstance(data, str):
        return data
    text = data.replace("@ROOT", scratch.root.as_posix())
    return re.sub(r"@\{(\w+)\}", lambda match: CLIENTS[name].form.replace("NAME", match[1]), text)


def serialised(path, data):
    if path.endswith(".toml"):
        return "".join(f'"{key}" = {_toml(value)}\n' for key, value in data.items())
    return yaml.safe_dump(data) if path.endswith(".yaml") else json.dumps(data, indent=2)


def _toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f'"{key}" = {_toml(item)}' for key, item in value.items()) + "}"
    return json.dumps(value)


class Fault(NamedTuple):
    """The one finding that is expected. `help` is part of its help line; `says` are parts of its message or notes."""

    rule: str
    severity: str
    variable: str | None
    help: str
    says: tuple

    def assert_only(self, findings, scratch, name):
        # Notes on consent and on launchers depend on the client, not on the fault.
        relevant = [finding for finding in findings if finding.rule not in {"approval", "launcher"} - {self.rule}]
        assert [(f.rule, f.severity, f.variable) for f in relevant] == [self[:3]], relevant
        (finding,) = relevant
        assert spelt(self.help, name, scratch) in scratch.as_posix(finding.help)
        text = scratch.as_posix("\n".join((finding.message, *finding.notes)))
        for words in self.says:
            assert spelt(words, name, scratch) in text
        assert TOKEN not in text + finding.help


def _expecting(severity):
    return lambda rule, variable, help, *says: Fault(rule, severity, variable, help, says)


error, warning, note = map(_expecting, ("error", "warning", "note"))


def raised(findings):
    return [finding for finding in findings if finding.severity != "note"]


_NOT_ON_WINDOWS = {"not executable": "Windows has no bit for that", "cmd off Windows": "here there is a cmd.exe"}


def _needs_of(title):
    reason = _NOT_ON_WINDOWS.get(title.rpartition("/")[2])
    return [pytest.mark.skip(reason=reason)] if WINDOWS and reason else []


def for_each_client(rows):
    """Rows of (title, clients, ...) as one pytest parameter for each client."""
    return [
        pytest.param(name, *rest, id=f"{title}-{name}".replace(" ", "_"), marks=_needs_of(title))
        for title, clients, *rest in rows
        for name in sorted(Group(clients))
    ]
