"""Reads the env files that wrappers are given."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from mcpenv.model.errors import FileError, MissingFileError
from mcpenv.model.prediction import Severity
from mcpenv.model.value import Field, Value
from mcpenv.syntax import dotenv
from mcpenv.wrappers.inside import Inside, Trouble


class EnvFile(NamedTuple):
    label: str  # fit to print
    text: str

    def values(
        self, parse: Callable[[str], list[dotenv.Assignment]] = dotenv.parse, *, expands: bool = False
    ) -> dict[str, Value]:
        """With `expands`, a value that holds a `$` counts as unknown."""
        return {
            found.name: self.value(found.value, found.line, exact=not (expands and "$" in found.value))
            for found in parse(self.text)
        }

    def value(self, text: str, line: int, *, exact: bool = True) -> Value:
        return Value(text, "file", f"{self.label}:{line}", exact=exact)


_UNREAD = EnvFile("", "")


def read(inside: Inside, word: Field, *, missing: Severity | None = "error", home: bool = False) -> EnvFile:
    """The file that `word` names, or an empty one. `missing` is "error" if the wrapper stops without it."""
    path, cwd = inside.path_of(word, home=home), inside.server.cwd
    if path is None and missing and cwd and cwd.kind == "injected" and not cwd.exact and _is_relative(inside, word):
        message = f'{inside.server.title} does not start "{inside.server.name}" in the project, so '
        message += f'{inside.wrappers[-1]} will not find "{word.shown}"'
        inside.troubles.append(Trouble("unresolved", "warning", word, message, "give the file's absolute path"))
    return _read(inside, path, word.shown, word, missing)


def read_default(inside: Inside, path: str | None) -> EnvFile:
    """A file that the wrapper loads unasked if it is there; `path` is None if its place is unknown."""
    return _read(inside, path, inside.host.path.basename(path or ""), inside.command, None)


def fill_in(inside: Inside, values: dict[str, Value]) -> None:
    """Set the variables that are not set yet."""
    for name, value in values.items():
        if inside.env.spelling(name) not in inside.env:
            inside.env.put(name, value)


def _read(inside: Inside, path: str | None, label: str, word: Field | None, missing: Severity | None) -> EnvFile:
    host, files = inside.host, inside.host.files
    # Password managers serve env files through pipes.
    if path and not host.portable and (files.is_file(path) or files.is_dir(path) or not files.exists(path)):
        try:
            return EnvFile(label, host.read_text(path))
        except FileError as error:
            if missing is None and isinstance(error, MissingFileError):
                return _UNREAD
            if word:
                inside.troubles.append(_unusable(inside, word, label, error, missing or "warning"))
    inside.may_add = "the env file"
    return _UNREAD


def _unusable(inside: Inside, word: Field, label: str, error: FileError, severity: Severity) -> Trouble:
    outcome = "does not start" if severity == "error" else "starts without its variables"
    message = f'{inside.wrappers[-1]} cannot use the env file "{label}" ({error.message}), '
    message += f'so "{inside.server.name}" {outcome}'
    base = "; a relative one starts from the server's working folder" if _is_relative(inside, word) else ""
    return Trouble("unresolved", severity, word, message, error.help or f"create it, or mend the path{base}")


def _is_relative(inside: Inside, word: Field) -> bool:
    text = word.reveal()
    return bool(text and inside.local and not word.references and text[0] not in "/\\~" and text[1:2] != ":")
