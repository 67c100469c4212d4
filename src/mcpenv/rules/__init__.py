"""One module for each rule, loaded on use. Rules read predictions; they never expand anything themselves.

A rule's docstring is its page. It has `check(subject)`, which is called for each server in use, or
`check_files(forecast)`, which is called once, or both. With `CHECKS_UNUSED`, it sees shadowed and disabled servers too.
"""

from __future__ import annotations

from importlib import import_module
from types import ModuleType

from mcpenv.model.errors import UsageError, suggest
from mcpenv.model.masking import mask_argument

# Causes stand before their symptoms: where two rules find the same value at fault, the earlier one speaks.
RULES = (
    "config",
    "wrong-location",
    "wrong-key",
    "guarded",
    "no-expansion",
    "foreign-placeholder",
    "unset",
    "unresolved",
    "empty",
    "space",
    "altered",
    "shell",
    "stand-in",
    "double-bearer",
    "invalid-entry",
    "command-not-found",
    "wrong-cwd",
    "wrapper-drops",
    "withheld",
    "required",
    "secret-exposed",
    "personal-path",
    "shadowed",
    "launcher",
    "approval",
)


def get_rule(name: str) -> ModuleType:
    return import_module(f"{__name__}.{known(name).replace('-', '_')}")


def known(name: str) -> str:
    """`name`, if it is a rule's. Raises `UsageError` otherwise."""
    if name not in RULES:
        raise UsageError(f"unknown rule {mask_argument(name)!r}; {suggest(name, list(RULES))}")
    return name


def page(name: str) -> str:
    """A rule's documentation, in Markdown. Its first line is its summary."""
    return (get_rule(name).__doc__ or "").strip()
