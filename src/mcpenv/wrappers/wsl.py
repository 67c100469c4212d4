"""`wsl.exe`: only the variables that `WSLENV` lists cross from Windows."""

from __future__ import annotations

from functools import partial

from mcpenv.model.fix import Fix, Put
from mcpenv.model.prediction import Prediction
from mcpenv.model.value import Field, Value
from mcpenv.wrappers import shell, words
from mcpenv.wrappers.inside import Barrier, Inside

_WITH_VALUE = "-d --distribution --distribution-id -u --user --cd --shell-type".split()
_FOR_WINDOWS = frozenset("WSLENV WSL_UTF8 PATH PATHEXT SYSTEMROOT USERPROFILE APPDATA LOCALAPPDATA TEMP TMP".split())


def peel(inside: Inside, program: str, args: list[Field]) -> list[Field] | None:
    found, inner = words.options(args[words.starts_with(args, "~") :], _WITH_VALUE.__contains__)
    if not inner or inside.command is None:
        return None
    inside.enter("wsl")
    for word in args[: len(args) - len(inner)]:
        inside.mark_evaluated(word)  # wsl knows ~ as a folder
    listed = inside.env.find("WSLENV")
    passed: dict[str, Value] = {}
    for item in listed.reveal_known().split(":") if listed else ():
        name, _, flags = item.partition("/")
        if name and ("w" not in flags or "u" in flags) and (value := inside.find(name)):
            is_translated = "p" in flags or "l" in flags
            passed[name] = Value(None, value.kind, f"{value.source}, as a Linux path") if is_translated else value
    inside.may_add = "WSLENV" if listed and not listed.exact else None
    why = "wsl passes on only the variables that WSLENV lists"
    inside.read.update(key for key in inside.env if key.upper() in map(str.upper, passed))
    cure = partial(_cure, inside.server, listed)
    inside.restrict(Barrier(why, inside.command, cure, lambda name: name.upper() in _FOR_WINDOWS), passed)
    inside.leave_machine()
    kind = "".join(word.reveal_known() for word in words.values(found, "--shell-type"))
    if kind == "login":
        inside.may_add = "the shell's start-up files"
    if words.has(found, "-e", "--exec") or kind == "none":
        return inner
    # Clients quote a word with spaces, so the distribution's shell leaves it whole.
    if any(" " in word.reveal_known() for word in inner):
        for word in inner:
            inside.mark_evaluated(word)
        return inner
    return shell.interpret(inside, inner, [])


def _cure(server: Prediction, listed: Value | None, name: str) -> tuple[str, Fix | None]:
    if isinstance(listed, Field):
        joined = ":".join(filter(None, (listed.reveal_written(), name)))
        fix = Fix(listed.node.document, Put(listed.node.route, joined)) if listed.key and not listed.by_name else None
        return f"add :{name} to WSLENV", fix if listed in server.fields else None
    key = server.spelling.env
    fix = Fix(server.entry.document, Put((*server.entry.route, key, "WSLENV"), name))
    return f"add {server.spelling.example(key, {'WSLENV': name})}", fix
