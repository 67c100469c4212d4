"""`docker run` and its kin. A container gets only what `-e` and `--env-file` give it."""

from __future__ import annotations

import re
from functools import partial
from itertools import pairwise

from mcpenv.model.fix import Change, Fix, Insert, Put, Remove
from mcpenv.model.masking import mask_name
from mcpenv.model.value import Field, Value
from mcpenv.syntax.dotenv import parse_docker
from mcpenv.wrappers import files, words
from mcpenv.wrappers.inside import Barrier, Inside, Trouble

_SWITCHES = frozenset(
    """-d -i -t -P -q -D --debug --detach --disable-content-trust --env-host --help --http-proxy --init --interactive
    --no-healthcheck --no-hostname --no-hosts --oom-kill-disable --passwd --privileged --publish-all --quiet --read-only
    --read-only-tmpfs --remote --replace --rm --rmi --rootfs --sig-proxy --tls --tls-verify --tlsverify --tty
    --unsetenv-all --use-api-socket""".split()
)
_PROXIES = ("http_proxy", "https_proxy", "ftp_proxy", "no_proxy")
_FOR_THE_CLI = re.compile(
    r"(?i)(?:DOCKER|PODMAN|CONTAINERS?|CONTAINERD|BUILDKIT|COLIMA|XDG|SSH|DBUS|MSYS2?|LC)_\w+|\w+_PROXY|REGISTRY_AUTH_FILE"
    r"|PATH|PATHEXT|HOME|USER|LANG|TERM|TMPDIR|TE?MP|USERPROFILE|SYSTEMROOT|(?:LOCAL)?APPDATA|PROGRAM(?:DATA|FILES)|WSLENV"
)
_SHELLS = ("sh", "bash", "ash", "dash", "env", "npx", "mcp-remote", "mcpenv")


def peel(inside: Inside, program: str, args: list[Field]) -> list[Field] | None:
    _, rest = words.options(args, _takes_value)
    rest = rest[words.starts_with(rest, "container") :]
    if not (words.starts_with(rest, "run") or words.starts_with(rest, "exec")):
        return None
    found, inner = words.options(rest[1:], _takes_value)
    if not inner:
        return None
    inside.enter(f"{program} {rest[0].reveal_known()}")
    passed = _passed_unasked(inside, program, found)
    inherited_doubt, inside.may_add = inside.may_add, None
    for word in words.values(found, "--env-file"):
        passed |= _read_file(inside, program, word)
    own_doubt = inside.may_add
    inside.may_add = inherited_doubt
    strays = [word for word in words.values(found, "-e", "--env") if not _pass(inside, program, word, passed)]
    for word in strays:
        _report_stray(inside, program, word, passed)

    why = f"{program} passes on only the variables that -e names"
    takes_all = words.has(found, "--env-host") and inside.env.assumes
    inside.restrict(Barrier(why, inner[0], partial(_cure, inner), _FOR_THE_CLI.fullmatch), passed)
    inside.env.assumes = takes_all or None
    inside.may_add = own_doubt or (inherited_doubt if words.has(found, "--env-host") else None)
    inside.leave_machine()
    command = [*words.values(found, "--entrypoint")[-1:], *inner[1:]]
    if command and words.program_name(command[0]) in _SHELLS:
        return command
    inside.ended = True
    return inner


def _takes_value(flag: str) -> bool:
    return flag not in _SWITCHES


def _passed_unasked(inside: Inside, program: str, found: list[words.Option]) -> dict[str, Value]:
    if words.has(found, "--env-host"):
        return dict(inside.env)
    if program != "podman" or any(word.reveal() == "false" for word in words.values(found, "--http-proxy")):
        return {}
    return {name: value for name, value in inside.env.items() if name.lower() in _PROXIES}


def _read_file(inside: Inside, program: str, word: Field) -> dict[str, Value]:
    file = files.read(inside, word)
    values = file.values(parse_docker)
    for name in re.findall(r"(?m)^\ufeff?[ \t]*+([A-Za-z_]\w*+)\r?$", file.text):
        if value := inside.find(name):
            values[name] = value
    if spaced := re.search(r"(?m)^\ufeff?[ \t]*+[^\s#=]++[ \t][^=\n]*+=", file.text):
        place = f"{file.label}:{file.text.count(chr(10), 0, spaced.start()) + 1}"
        message = (
            f'{place} has a space before its =, so {program} does not take that line, and "{inside.server.name}" fails'
        )
        help = "write NAME=value, with no export and no spaces"
        inside.troubles.append(Trouble("unresolved", "error", word, message, help))
        inside.may_add = "the env file"
    elif quoted := [name for name, value in values.items() if value.kind == "file" and _is_quoted(value)]:
        name = mask_name(quoted[0]) if quoted[0].isupper() else "a value"
        others = f" and {len(quoted) - 1} more" if quoted[1:] else ""
        message = f"{program} keeps the quotes around {name} ({values[quoted[0]].source}){others} as part of the value"
        help = f"remove the quotes in {file.label}; spaces need none there"
        inside.troubles.append(Trouble("altered", "warning", word, message, help, name if name == quoted[0] else None))
    return values


def _pass(inside: Inside, program: str, word: Field, passed: dict[str, Value]) -> bool:
    """Apply one `-e`. False if it holds neither a name nor `NAME=value`."""
    text = word.reveal_known()
    setting = words.assignment(word)
    # A token in base64 ends in = too.
    if setting and (setting[1].reveal_known().strip("=") or mask_name(setting[0]) == setting[0]):
        name, passed[name] = setting
        if _is_quoted(setting[1]) and _is_quoted_text(setting[1].reveal_written()):
            _report_quotes(inside, program, word, name)
        return True
    if program == "podman" and text.endswith("*"):
        passed |= {name: value for name, value in inside.env.items() if name.startswith(text[:-1])}
        return True
    if text not in word.reveal_written():
        return "=" in text or inside.left_unfilled(word) or (not word.exact and len(word.references) != 1)
    if inside.left_unfilled(word):
        return True
    if inside.env.spelling(text) not in inside.env and text not in inside.server.parent:
        is_value = any(isinstance(value, Field) and value.reveal() == text for value in inside.env.values())
        if is_value or mask_name(text) != text:
            return False
    if value := inside.need(text, word, f"{program} copies it into the container"):
        passed[text] = value
    return True


def _report_stray(inside: Inside, program: str, word: Field, passed: dict[str, Value]) -> None:
    """`-e` is followed by a value. If it is clear whose, that variable's loss is the same fault."""
    text = word.reveal_known()
    left = {name: value for name, value in inside.env.items() if isinstance(value, Field) and name not in passed}
    named = [reference.shown_name for reference in word.references if reference.text == word.reveal_written()]
    same = [name for name, value in left.items() if text in (value.reveal(), f" {name}")]
    name = next(filter(None, same + named), None)
    inside.read.update([name] if name else left)
    fix = None
    if name and words.is_item(word) and inside.env.find(name):
        is_joined = word.key == "-e" and word.node.data.startswith("-e")
        fix = None if is_joined else Fix(word.node.document, Put(word.node.route, name))
    cause = "a space" if text.startswith(" ") else "a value, not a name"
    message = f'-e is followed by {cause}, so the container of "{inside.server.name}" does not get {name or "it"}'
    help = f'write "-e", "{name or "NAME"}", and set the value in {inside.server.spelling.env}'
    shown = words.derived(word, text, key="-e")
    inside.troubles.append(Trouble("wrapper-drops", "error", shown, message, help, name, fix))


def _report_quotes(inside: Inside, program: str, word: Field, name: str) -> None:
    written = word.reveal_written()
    unquoted = f"{name}={written[len(name) + 2 : -1]}"
    fix = Fix(word.node.document, Put(word.node.route, unquoted), safe=False) if words.is_item(word) else None
    message = f"no shell removes the quotes around the value of {name}, so {program} passes them on as part of it"
    inside.troubles.append(Trouble("altered", "warning", word, message, "remove the quotes", name, fix))


def _is_quoted(value: Value) -> bool:
    return _is_quoted_text(value.reveal_known())


def _is_quoted_text(text: str) -> bool:
    return re.fullmatch(r""""[^"]*"|'[^']*'""", text) is not None


def _cure(inner: list[Field], name: str) -> tuple[str, Fix | None]:
    image = inner[0]
    if not words.is_item(image):
        return f"add -e {name} before the image", None
    changes: list[Change] = [Insert(image.node.route, name), Insert(image.node.route, "-e")]
    for flag, word in pairwise(inner[1:]):
        if flag.reveal() in ("-e", "--env") and word.reveal() == name:
            move = Fix(image.node.document, Remove(word.node.route), Remove(flag.node.route), *changes)
            return f'move "-e", "{name}" before the image; after it, they go to the program', move
    return f'add "-e", "{name}" before the image', Fix(image.node.document, *changes)
