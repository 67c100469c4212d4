"""Says what state a value arrived in, without saying the value."""

from __future__ import annotations

import re
from typing import Literal

from mcpenv.model import placeholders
from mcpenv.model.credentials import find_vendor_token, is_plain
from mcpenv.model.masking import mask_name, printable

State = Literal["absent", "empty", "unexpanded", "padded", "present"]


def state_of(text: str | None) -> State:
    """The first state that applies."""
    if text is None:
        return "absent"
    bare = text.strip()
    if not bare:
        return "empty"
    if _holds_placeholder(bare):
        return "unexpanded"
    return "present" if bare == text else "padded"


def split_scheme(header: str) -> tuple[str | None, str]:
    """The authentication scheme that opens a header's value, if any, and what follows it."""
    scheme, _, credential = header.replace("\t", " ").partition(" ")
    return (scheme.title(), credential) if scheme.lower() in ("bearer", "basic", "token") else (None, header)


def shown_name(name: str) -> str:
    """A name from a command line or a request. A shell or client may have put the value in its place."""
    is_name = is_plain(name) or (re.fullmatch(r"[A-Z]+\d*[A-Z]*(?:_[A-Z\d]*)*", name) and not find_vendor_token(name))
    return printable(name if is_name else mask_name(name))


def _holds_placeholder(text: str) -> bool:
    if text.startswith("$(") and text.endswith(")"):
        return True
    return any(
        # Two percent-escapes inside a real token can look like %NAME%.
        found.form != placeholders.PERCENT or not text[found.start - 1 : found.start].isalnum()
        for found in placeholders.recognise(text)
    )
