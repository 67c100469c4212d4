"""The phrases that several rules share, in the client's own syntax."""

from __future__ import annotations

from mcpenv.model.errors import FileError
from mcpenv.model.host import THIS_SHELL, Host
from mcpenv.model.placeholders import is_name
from mcpenv.model.prediction import Prediction
from mcpenv.model.value import Field, Reference

_DOTENV_FILES = (".env", ".env.local", ".envrc")


def export(server: Prediction, name: str) -> str:
    """How to give the client a variable. It reads its environment once, so it has to be restarted."""
    title = server.title
    if server.host.is_windows:
        return f"set {name} for your account (setx {name} ...), then quit and restart {title}"
    if server.from_launcher:
        return f"export {name} in a shell, then quit {title} and restart it from that shell"
    return f"export {name} in the shell that starts {title}, then restart it"


def pass_on(server: Prediction, name: str) -> str:
    """How to make the client hand one of its own variables to a stdio server."""
    spelling = server.spelling
    if spelling.in_code:
        return f"pass this one name, not the whole environment: {spelling.in_code.replace('NAME', name)}"
    if spelling.forward and server.entry.get(spelling.forward):
        return f'add "{name}" to {spelling.forward}'
    if spelling.forward:
        return f"add {spelling.example(spelling.forward, [name])}"
    if reference := spelling.reference(name, "env"):
        return f"add {spelling.example(spelling.env, {name: reference})}"
    return f"set {name} in {spelling.env}, or start the server with: mcpenv run --env-file PATH -- COMMAND"


def consequence(server: Prediction, field: Field, reference: Reference) -> str:
    """What the client does for want of a placeholder's value, as a clause."""
    title, name = server.title, f'"{server.name}"'
    if reference.sent == "nothing" or any(found.stops and found.node is field.node for found in server.obstacles):
        return f"{title} does not {'start' if server.transport == 'stdio' else 'connect to'} {name}"
    place = field.key if field.role in ("env", "headers") else server.field_name(field.node)
    return {
        "written": f"{title} sends the text {reference.shown} to {name}",
        "empty": f"{title} sends {name} nothing in its place in {place}",
        "either": f"{place} may be sent empty or as written to {name}",
        "garbled": f"{name} gets {place} garbled",
        "default": f"{name} gets the default",
        "omitted": f"{name} does not get {place}",
    }[reference.sent]


def whereabouts(server: Prediction, name: str | None, memo: dict[object, object]) -> str | None:
    """Where a variable that the client lacks is to be had after all, if anywhere."""
    host = server.host
    if name is None or host.portable:
        return None
    if host.shell is not None and host.shell.find(name):
        return f"this shell has it, but {host.source} was started without it"
    defined = memo.get("dotenv")
    if not isinstance(defined, dict):
        defined = memo["dotenv"] = _defined_in_dotenv(host)
    if name in defined:
        file, line = defined[name]
        return f"{file}:{line} defines it, but {server.title} does not read {file}"
    twin = next((other for other in server.parent if other.upper() == name.upper() and other != name), None)
    if twin and is_name(twin):
        return f"{twin} is set, and the case matters"
    return None if host.source == THIS_SHELL else f"the environment is that of {host.source}"


def _defined_in_dotenv(host: Host) -> dict[str, tuple[str, int]]:
    folders = host.up_to_git_root() or [host.cwd]
    paths = [path for folder in folders for name in _DOTENV_FILES if host.files.is_file(path := host.resolve(folder, name))]
    defined: dict[str, tuple[str, int]] = {}
    for path in reversed(paths):
        from mcpenv.syntax import dotenv

        try:
            defined |= {found.name: (host.display(path), found.line) for found in dotenv.parse(host.read_text(path))}
        except FileError:
            continue
    return defined
