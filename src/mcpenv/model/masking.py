"""Makes text from a config fit to print. Masking keeps the length, so offsets and columns still hold."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from mcpenv.model import placeholders
from mcpenv.model.credentials import is_plain, is_random, names_credential

MASK = "*"
_LONGEST_SHOWN = 4096  # also bounds the patterns below
_WORD = r"[^\s=:/\\?&@,;|<>\"'`$(){}\[\]]+"
_SHELL_WORD = r"""((?:"(?:[^"\\]|\\[\s\S]?)*+"?|'[^']*+'?|\\\s|\S)++)"""
_SCRIPT_FLAG = r"-[a-z]*c|/[cCkK]"


def mask_setting(text: str, key: str = "") -> str:
    """A value of `env` or `headers`: hidden, but for its placeholders and what is plainly harmless."""
    if len(text) > _LONGEST_SHOWN:
        return MASK * len(text)
    shown: list[str] = []
    position = 0
    for found in placeholders.recognise(text):
        shown += _mask_literal(text[position : found.start], key), mask_placeholder(text[found.start : found.end], key)
        position = found.end
    return "".join(shown) + _mask_literal(text[position:], key)


def mask_argument(text: str, previous: str = "") -> str:
    """A command, argument, path or URL: shown, but for whatever may be a credential."""
    if len(text) > _LONGEST_SHOWN:
        return MASK * len(text)
    shown = list(text)
    for start, end in _secret_spans(text, previous):
        shown[start:end] = MASK * (end - start)
    for found in placeholders.recognise(text):
        key = "secret" if MASK in shown[found.start : found.end] else ""
        shown[found.start : found.end] = mask_placeholder(text[found.start : found.end], key)
    return "".join(shown)


@lru_cache(maxsize=4096)
def mask_placeholder(text: str, key: str = "") -> str:
    """A placeholder: its default is a value like any other, and people paste tokens where its name belongs."""
    head, default, tail = text, "", ""
    if split := re.fullmatch(r"(?s)(\$?\{(?:env:)?\w+(?::[-=+?]?|[-=+?]))(.*?)(\}?)", text):
        head, default, tail = split.groups()
        if re.fullmatch(r"\$?\{(?:env|input|file|config|command|secrets?|localEnv|workspaceFolder):", head):
            head, default, tail = text, "", ""
    key = head if names_credential(head) else key
    hidden = MASK * len(default) if default.count("{") > 8 else mask_setting(default, key)
    return (
        re.sub(_WORD, lambda word: word[0] if is_plain(word[0].strip("%")) else MASK * len(word[0]), head)
        + hidden
        + tail
    )


def mask_name(text: str) -> str:
    """Text that stands where a variable's name belongs, but may be its value."""
    name, equals, value = text.partition("=")
    if re.fullmatch(r"[A-Z_][A-Z0-9_]*|[a-z]+(?:_[a-z]+)+", name) and is_plain(name):
        return name + equals + mask_setting(value, name)
    return mask_setting(text, "secret")


@lru_cache(maxsize=4096)
def mask_key(key: str) -> str:
    """A key or other name: shown, unless a value was pasted into it or in its place."""
    if len(key) > _LONGEST_SHOWN:
        return MASK * len(key)
    name, separator, rest = [*re.split(r"(=|:)", key, maxsplit=1), "", ""][:3]
    if separator == "=" or names_credential(name) or rest.startswith(" ") or "@" in rest:
        rest = MASK * len(rest)
    return re.sub(
        r"[\w.+-]{16,}", lambda run: MASK * len(run[0]) if is_random(run[0]) else run[0], name + separator + rest
    )


def scrub(text: str, secrets: Iterable[str]) -> str:
    """Text that another program wrote, without any of `secrets`."""
    for secret in sorted(filter(None, secrets), key=len, reverse=True):
        text = text.replace(secret, MASK * 8)
    return text


def printable(text: str) -> str:
    """One line that can neither steer a terminal nor issue a CI workflow command."""
    if not text.isprintable():
        text = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
    if "::" in text:
        text = re.sub(r"(?<![\w\[]):(?=:[A-Za-z])|:(?=:[a-z-]+(?: |::))", r":\\", text)
    return text.replace("##[", "#\\#[")


def _mask_literal(text: str, key: str) -> str:
    if re.fullmatch(r"\s*(?i:(?:bearer|basic|token)\s*)*|[-:/=@,;. \[\]]{1,3}", text):
        return text
    if not names_credential(key) and _is_harmless(text):
        return text
    lead = re.match(r"(?i)\s*(?:(?:bearer|basic|token) +)*(?:\$\(|`|~/|op://)?", text)
    kept = lead[0] if lead else ""
    closer = ")" if kept.endswith("$(") and text.endswith(")") else ""
    return kept + MASK * (len(text) - len(kept) - len(closer)) + closer


def _is_harmless(text: str) -> bool:
    if re.fullmatch(r"\d{1,5}|(?i:true|false|yes|no|on|off|debug|info|warn|error|production|development)|[.~]", text):
        return True
    is_path = re.fullmatch(r"(?:~|\.{1,2}|[A-Z]:)?[/\\][\w./\\:-]*", text)
    return bool(is_path) and all(is_plain(word) and not names_credential(word) for word in re.findall(_WORD, text))


def _secret_spans(text: str, previous: str) -> Iterator[tuple[int, int]]:
    names_variable = re.fullmatch(r"-e|--env|--[\w-]+-(?:env|var)|--require", previous)
    if previous in ("-p", "-k", "-a") or (previous.startswith("-") and names_credential(previous)):
        if not text.startswith("--"):
            yield 0, len(text)
    elif previous in ("-H", "--header", "--headers", "-u", "--user"):
        yield text.find(":") + 1, len(text)
    elif names_variable:
        yield from (run.span() for run in re.finditer(r"\*+", mask_name(text)))
    elif re.fullmatch(r"\w[\w-]*", text) and names_credential(text) and not re.search("mcp|server", text):
        yield 0, len(text)
    if flag := re.match(r"(--?\w[\w-]*)=(?!-)", text):
        yield from ((start + flag.end(), end + flag.end()) for start, end in _secret_spans(text[flag.end() :], flag[1]))
    for pattern in (
        r"(?s)^[\w+.-]+://([^/\s]*:.*)@",
        r"://([^/\s]*:\S*|[^/\s]*)@",
        r"^[\w.-]+:([^/\s]\S*)@",
        r"[?&][^=&\s]*=([^&\s]*)",
        r"://[^#\s]*#(\S+)",
        rf"(?i)\b(?:bearer|basic|echo|printf) +{_SHELL_WORD}",
    ):
        yield from (match.span(1) for match in re.finditer(pattern, text))
    for match in re.finditer(rf"(?<![\w.-])([\w.-]++)(?=([\"']?\s*[=:]\s*|\s+){_SHELL_WORD})", text):
        key, separator = match[1], match[2].strip()
        is_secret = names_credential(key) and bool(separator or key.startswith("-"))
        if is_secret or (separator == "=" and (key.isupper() or key.lower() in ("pwd", "sig"))):
            # Outside a script, no space ends an assignment or a part of a connection string.
            is_whole = text[: match.start()][-1:] in ("", ";") and not re.fullmatch(_SCRIPT_FLAG, previous)
            runs_on = is_whole or ":" in separator or text[: match.start()][-1:] in ("'", '"')
            yield match.start(3), len(text) if runs_on else match.end(3)
    yield from (word.span() for word in re.finditer(_WORD, text) if not is_plain(word[0]))
