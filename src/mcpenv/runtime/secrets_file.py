"""The private files that `mcpenv secrets move` writes, and the `{secret:NAME}` that stands for one of their values.

Dotenv's dialects cannot hold every text, so an awkward value is a JSON string. A plain one is bare, and any dialect
reads it alike.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from mcpenv.text.errors import FileError
from mcpenv.text.message import say

FORMAT = 1
MARK = r"\{secret:([A-Za-z_][A-Za-z0-9_]*)\}"
KEYCHAIN_ROOT = "mcpenv/v1/"  # of the services that `mcpenv secrets` writes
KEYCHAIN_VARIABLES = ("DBUS_SESSION_BUS_ADDRESS", "PYTHON_KEYRING_BACKEND")
_HEADING = "# mcpenv secrets, format "


def mark(name: str) -> str:
    return f"{{secret:{name}}}"


def marked_names(text: str) -> list[str]:
    return re.findall(MARK, text) if "{secret:" in text else []


def fill_marks(text: str, secrets: Mapping[str, str]) -> str:
    """`text` with the marks of these secrets filled. Any other mark is text."""
    return re.sub(MARK, lambda found: secrets.get(found[1], found[0]), text) if "{secret:" in text else text


def filled_headers(templates: Sequence[str], secrets: Mapping[str, str]) -> dict[str, str]:
    """For templates of the form `Name: text`."""
    pairs = (template.partition(":") for template in templates)
    return {name.strip(): fill_marks(text.strip(), secrets) for name, _, text in pairs}


def is_bare(value: str) -> bool:
    return re.fullmatch(r"[\w@%+=:,./~-]+", value, re.ASCII) is not None


def render(secrets: Mapping[str, str]) -> str:
    import json

    lines = [f"{name}={value if is_bare(value) else json.dumps(value)}\n" for name, value in secrets.items()]
    return f"{_HEADING}{FORMAT}\n{''.join(lines)}"


def parse(path: str, text: str) -> dict[str, str]:
    """Raises `FileError`."""
    heading, *lines = (line.strip() for line in text.removeprefix("\ufeff").split("\n"))
    if not heading.startswith(_HEADING):
        raise FileError(path, say("not written by mcpenv secrets; give any other env file to --env-file"))
    if heading != f"{_HEADING}{FORMAT}":
        raise FileError(path, say("its format is not {}; upgrade mcpenv", FORMAT))
    secrets = {}
    for number, line in enumerate(lines, start=2):
        if not line or line.startswith("#"):
            continue
        name, equals, written = (part.strip() for part in line.partition("="))
        value = _unquoted(written)
        if value is None or not (equals and name.isidentifier()):
            raise FileError(path, say('line {} is neither NAME=value nor NAME="a JSON string"', number))
        secrets[name] = value
    return secrets


def _unquoted(written: str) -> str | None:
    if not written.startswith(("'", '"')):
        return written
    import json

    try:
        return str(json.loads(written))
    except ValueError:
        return None
