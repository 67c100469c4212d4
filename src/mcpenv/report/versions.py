"""The releases that one server runs with, as far as files show them. Nothing is started to find out."""

from __future__ import annotations

import re
from contextlib import suppress

from mcpenv.clients import NAMES, get_client
from mcpenv.clients.kit.manifest import release_text
from mcpenv.model.forecast import Forecast
from mcpenv.model.prediction import Prediction
from mcpenv.model.programs import find_program
from mcpenv.predicting.identity import Identity
from mcpenv.predicting.installed.packages import installed
from mcpenv.predicting.installed.runtimes import node_in_use, python_in_use
from mcpenv.predicting.installed.scripts import manifest
from mcpenv.predicting.recognising import identity_of
from mcpenv.predicting.releases import installed_release
from mcpenv.text.errors import FileError
from mcpenv.text.message import Message, joined, say
from mcpenv.text.parts import Name

_UNKNOWN = say("(version not known)")


def versions_of(forecast: Forecast, server: Prediction) -> list[tuple[Message, Message]]:
    rows = [(say("client"), say("{} {}", server.title, _client_release(server)))]
    identity = identity_of(forecast, server)
    if identity.launch:
        rows += (say("runtime"), _runtime(identity)), (say("package"), _package(identity))
    return rows


def _client_release(server: Prediction) -> Message:
    if server.release:
        return Name(server.release)
    release = installed_release(get_client(server.client), server.host) if server.client in NAMES else None
    return Name(release_text(release)) if release else _UNKNOWN


def _runtime(identity: Identity) -> Message:
    launch, program = identity.launch, _program(identity)
    if python := python_in_use(identity):
        return Name(str(python.runtime))
    if release := _python_release(identity, program):
        return say("python {}", Name(release))
    is_of_node = launch is not None and (launch.runner is not None or "node_modules" in program)
    if is_of_node and (node := node_in_use(identity, {})):
        return Name(str(node.runtime))
    return joined(" ", (Name(launch.runner) if launch and launch.runner else None, _UNKNOWN))


def _python_release(identity: Identity, program: str) -> str | None:
    """Windows has it in no name of a program or folder, but in `pyvenv.cfg`, or in the name of Python's library."""
    host = identity.server.host
    signs = [host.path.basename(program), *_sites(identity, program)]
    if program:
        with suppress(FileError):
            signs.append(host.read_text(host.resolve(program, "..", "..", "pyvenv.cfg")))
    if signs[0].lower() == "python.exe":
        signs += host.files.names_in(host.path.dirname(program))
    found = re.search(r"(?m)(?:python3\.?|^version(?:_info)? ?= ?3\.)(\d{1,2})", "\n".join(signs))
    return f"3.{found[1]}" if found else None


def _package(identity: Identity) -> Message:
    host, package = identity.server.host, installed(identity, {})
    asked = identity.named_at.shown if identity.named_at else identity.inside.line[0].shown
    record = package.record if package else _record_of_program(identity)
    release = None
    if record:
        release = host.path.basename(host.path.dirname(record)).removesuffix(".dist-info").partition("-")[2]
    elif package:
        release = manifest(host, package.folder).get("version")
    return say("{} ({} is installed)", asked, Name(str(release))) if release else say("{} {}", asked, _UNKNOWN)


def _program(identity: Identity) -> str:
    inside, host = identity.inside, identity.server.host
    found = find_program(host, inside.line[0].reveal_known(), inside.env.text("PATH"), inside.folder or host.cwd)
    return host.files.real_path(found) if found and inside.local else ""


def _sites(identity: Identity, program: str) -> list[str]:
    """The `site-packages` of the virtual environment that a program is in."""
    host = identity.server.host
    root = host.resolve(program, "..", "..")
    if not (program and host.files.is_file(host.resolve(root, "pyvenv.cfg"))):
        return []
    versions = host.files.names_in(host.resolve(root, "lib"))
    sites = [host.resolve(root, "lib", version, "site-packages") for version in versions]
    return list(filter(host.files.is_dir, (*sites, host.resolve(root, "Lib", "site-packages"))))


def _record_of_program(identity: Identity) -> str | None:
    """The file in which a Python package declares the entry's command."""
    host, program = identity.server.host, _program(identity)
    command = re.escape(host.path.basename(program).removesuffix(".exe"))
    for site in _sites(identity, program):
        for name in host.files.names_in(site):
            path = host.resolve(site, name, "entry_points.txt")
            if host.files.is_file(path):
                with suppress(FileError):
                    if re.search(rf"(?m)^{command} ?=", host.read_text(path)):
                        return path
    return None
