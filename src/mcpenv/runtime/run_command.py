"""`mcpenv run`: completes the environment, fills placeholders, then becomes the server.

It stands before every start of a server, so whatever a successful launch does not need is imported on use.
"""

from __future__ import annotations

import os
import re
import signal
import sys
from collections.abc import Callable, Sequence

from mcpenv.model.own_process import SHIELD, own_environ, stored_name, working_folder
from mcpenv.runtime import secrets_file
from mcpenv.runtime.env_file import is_open, read_env_file, read_text
from mcpenv.runtime.secrets_file import KEYCHAIN_ROOT, fill_marks, marked_names
from mcpenv.text.command_line import leading_options
from mcpenv.text.errors import FileError, McpenvError, UsageError, kind_of, reason
from mcpenv.text.message import NOTHING, Message, say

_OPTIONS = {
    "--env-file": "env_files",
    "--secrets": "secrets",
    "--keyring": "keyring",
    "--env": "env",
    "--require": "require",
}
VERBATIM = "--verbatim"
ONLY_MARKS = "--only-marks"
SWITCHES = (VERBATIM, ONLY_MARKS)

# A default may hold braces, and so further placeholders. The bound on their depth keeps the search linear.
_DEFAULT_DEPTH = 6
_DEFAULT = r"(?:[^{}]|\{" * _DEFAULT_DEPTH + "[^{}]*" + r"\})*" * _DEFAULT_DEPTH
_PLACEHOLDER = rf"\$\{{([A-Za-z_][A-Za-z0-9_]*)(?::-({_DEFAULT}))?\}}"


class RunLine:
    """A command line of `mcpenv run`, each option as it was written."""

    __slots__ = ("command", "env", "env_files", "keyring", "only_marks", "require", "secrets", "verbatim")

    def __init__(
        self,
        command: Sequence[str],
        *,
        env_files: Sequence[str] = (),
        secrets: Sequence[str] = (),
        keyring: Sequence[str] = (),
        env: Sequence[str] = (),
        require: Sequence[str] = (),
        verbatim: bool = False,
        only_marks: bool = False,
    ) -> None:
        self.command = command
        self.env_files = env_files
        self.keyring = keyring
        self.env = env
        self.require = require
        self.secrets = secrets
        self.verbatim = verbatim
        self.only_marks = only_marks


def parse(words: Sequence[str]) -> RunLine | None:
    """The launch that the words after `run` ask for; None if they ask for help or hold a faulty option."""
    options: dict[str, list[str]] = {}
    switches: set[str] = set()
    found, end = leading_options(words, _OPTIONS.__contains__)
    for option in found:
        if words[option.place] in SWITCHES:
            switches.add(option.flag)
            continue
        is_apart = option.end > option.place + 1
        if option.flag not in _OPTIONS or option.value is None or (is_apart and option.value.startswith("-")):
            return None
        options.setdefault(_OPTIONS[option.flag], []).append(option.value)
    return RunLine([*words[end:]], verbatim=VERBATIM in switches, only_marks=ONLY_MARKS in switches, **options)


def is_shielded(name: str) -> bool:
    return name.startswith(SHIELD) and name != SHIELD


def fill(template: str, lookup: Callable[[str], str | None], unset: list[str]) -> str:
    """`template` with `${V}` and `${V:-d}` filled. A name that has no value and no default is added to `unset`."""

    def replace(match: re.Match[str]) -> str:
        value = lookup(match[1])
        if not value and match[2] is not None:
            return fill(match[2], lookup, unset)
        if value is None:
            unset.append(match[1])
        return value or ""

    return re.sub(_PLACEHOLDER, replace, template) if "${" in template else template


def start(launch: RunLine) -> int:
    """Become the server. This returns only on Windows, or after saying on stderr why nothing was started."""
    try:
        command, environ = _prepare(launch)
    except McpenvError as error:
        return _stop(error.shown, 2 if isinstance(error, UsageError) else 1)
    try:
        return _become(command, environ)
    except (OSError, ValueError) as error:
        from mcpenv.text.parts import Argument

        cause, status = _why_not_started(error, command[0])
        return _stop(say("cannot start '{}': {}", Argument(launch.command[0]), cause), status)


def _why_not_started(error: OSError | ValueError, program: str) -> tuple[Message, int]:
    """The cause, and the status that a shell gives for it."""
    if isinstance(error, FileNotFoundError):
        return say("not found") if os.path.dirname(program) else say("not found on PATH"), 127
    if isinstance(error, OSError):
        return reason(error), 126
    return say("the command is empty, or a value cannot be passed to a process"), 126


def _prepare(launch: RunLine) -> tuple[list[str], dict[str, str]]:
    if not launch.command:
        raise UsageError(say("no command to start; write it after -- (see mcpenv run --help)"))
    templates = [_split(word, ".*", say("--env takes NAME=TEMPLATE")) for word in launch.env]
    if any(not name or "=" in name for name in launch.require):
        raise UsageError(say("--require takes the name of a variable, without a value"))

    environ = own_environ()
    environ |= {name.removeprefix(SHIELD): environ.pop(name) for name in list(environ) if is_shielded(name)}
    given = dict(environ)
    unset: list[str] = []

    def lookup(name: str) -> str | None:
        return environ.get(stored_name(name))

    environ |= {name: value for name, value in _read_files(launch.env_files).items() if is_open(name, lookup(name))}
    has_store = launch.secrets or launch.keyring
    marked = _marked_names([*launch.command, *launch.env, *environ.values()]) if has_store else []
    secrets = _secrets_for(launch, marked)
    # What a person pastes over a mark must win. Only a keychain entry of their own choice replaces a variable.
    chosen = {word.partition("=")[0] for word in launch.keyring if f"={KEYCHAIN_ROOT}" not in word}
    for name, value in secrets.items():
        if name not in marked and (name in chosen or is_open(name, given.get(stored_name(name)))):
            environ[stored_name(name)] = value
    for name, template in templates:
        environ[stored_name(name)] = fill(template, lookup, unset)
    command = [word if launch.verbatim else fill(word, lookup, unset) for word in launch.command]
    if marked:
        if launch.secrets or launch.only_marks:
            unset += (name for name in marked if name not in secrets)
        command = [fill_marks(word, secrets) for word in command]
        environ = {
            name: text if text in secrets.values() else fill_marks(text, secrets) for name, text in environ.items()
        }

    if lacking := unset + [name for name in launch.require if not lookup(name)]:
        from mcpenv.runtime.variables import MissingVariablesError

        raise MissingVariablesError({name: "absent" if lookup(name) is None else "empty" for name in lacking})
    return command, environ


def read_secrets(files: Sequence[str], keyring: Sequence[str]) -> dict[str, str]:
    """What `--secrets` and `--keyring` name."""
    places = [_split(word, ".+/.+", say("--keyring takes NAME=SERVICE/USER")) for word in keyring]
    secrets: dict[str, str] = {}
    for path in files:
        secrets |= _read_secrets_file(path)
    return secrets | {name: _read_keyring(name, place) for name, place in places}


def _marked_names(texts: Sequence[str]) -> list[str]:
    return [name for text in texts for name in marked_names(text)]


def _secrets_for(launch: RunLine, marked: Sequence[str]) -> dict[str, str]:
    if launch.only_marks:
        wanted = [word for word in launch.keyring if word.partition("=")[0] in marked]
        stored = read_secrets(launch.secrets if len(wanted) < len(set(marked)) else (), wanted)
        secrets = {name: value for name, value in stored.items() if name in marked}
    else:
        secrets = read_secrets(launch.secrets, launch.keyring)
    # A config's text reaches a server as UTF-8, whichever locale the entry sets.
    return {name: os.fsdecode(value.encode(errors="surrogatepass")) for name, value in secrets.items()}


def _read_secrets_file(path: str) -> dict[str, str]:
    try:
        return secrets_file.parse(path, read_text(os.path.expanduser(path)))
    except FileError as error:
        from mcpenv.text.parts import Location

        is_missing = not os.path.lexists(os.path.expanduser(path))
        cure = say("; store its values with: mcpenv secrets set SERVER NAME") if is_missing else NOTHING
        raise McpenvError(say("--secrets {}: {}{}", Location(path), error.message, cure)) from None


def _split(word: str, pattern: str, usage: Message) -> tuple[str, str]:
    name, equals, rest = word.partition("=")
    if not (name and equals and re.fullmatch(pattern, rest, re.DOTALL)):
        raise UsageError(say("{} (see mcpenv run --help)", usage))
    return name, rest


def _read_files(paths: Sequence[str]) -> dict[str, str]:
    values: dict[str, str] = {}
    for path in paths:
        try:
            values |= read_env_file(os.path.expanduser(path))
        except FileError as error:
            from mcpenv.text.parts import Argument, Location

            # Clients differ in where they start a server, which is the usual reason for a file not found.
            where = NOTHING if os.path.isabs(error.path) else say(" (from {})", Location(working_folder()))
            raise McpenvError(say("--env-file {}{}: {}", Argument(path), where, error.message)) from None
    return values


def _read_keyring(name: str, place: str) -> str:
    from mcpenv.runtime.state import shown_name

    option = say("--keyring {}", shown_name(name))
    try:
        import keyring
    except ImportError:
        from mcpenv.runtime.extras import keyring_missing

        raise McpenvError(say("{}: {}", option, keyring_missing())) from None
    service, _, user = place.rpartition("/")
    try:
        secret = keyring.get_password(service, user)
    except Exception as error:  # each backend has errors of its own, and their text may quote anything
        raise McpenvError(say("{}: the keychain cannot be read ({})", option, kind_of(error))) from None
    if secret is None:
        is_ours = place.startswith(KEYCHAIN_ROOT)
        cure = say("mcpenv secrets set SERVER NAME") if is_ours else say("keyring set SERVICE USER")
        raise McpenvError(say("{}: the keychain has no such entry; store it with: {}", option, cure))
    return secret


def _become(command: list[str], environ: dict[str, str]) -> int:
    if sys.platform == "win32":
        return _wait_for(command, environ)
    # Only the differences are applied, so that entries which Python cannot represent pass too.
    for name in os.environ.keys() - environ.keys():
        del os.environ[name]
    os.environ.update({name: value for name, value in environ.items() if os.environ.get(name) != value})
    # Python ignores these two, and an ignored signal stays ignored across exec.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    return os.execvp(command[0], command)


def _wait_for(command: list[str], environ: dict[str, str]) -> int:
    """Windows has no exec, so the server runs as a child with our streams and console."""
    import shutil
    import subprocess

    from mcpenv.runtime.windows_command import command_line

    # Python 3.11 tries no ending on a path, and npm puts a shell script `tool` beside each `tool.cmd`.
    endings = environ.get("PATHEXT", ".COM;.EXE;.BAT;.CMD").split(";") if os.path.dirname(command[0]) else []
    found = (shutil.which(command[0] + ending, path=environ.get("PATH")) for ending in (*endings, ""))
    program = next(filter(None, found), None)
    if program is None:
        raise FileNotFoundError
    signal.signal(signal.SIGINT, lambda *_: None)  # the console sends Ctrl-C to the server too
    # Not through os.environ, where an empty value removes the variable.
    return subprocess.call(command_line([program, *command[1:]]), env=environ)


def _stop(message: Message, status: int) -> int:
    from mcpenv.text.output import write

    write(say("mcpenv run: {}", message), to="stderr")
    return status
