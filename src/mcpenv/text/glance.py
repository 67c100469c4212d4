"""Quick tests that spare most text the recogniser, and the compiling of its patterns.

Each errs towards reading the text. tests/model/test_recogniser.py holds them to the recogniser's answers.
"""

from __future__ import annotations

import re
from functools import lru_cache

from mcpenv.text.credentials import is_plain, names_credential

_SHORTEST_CREDENTIAL = 6
_BEFORE_CREDENTIALS = frozenset("-p -k -a -u --user --proxy-user basic".split())
_HINTS = "key token secret pass pw pswd auth bearer cookie cred jwt pat psk sig code pin otp".split()
_LONG_WORD = re.compile(r"[\w.+~-]{6,}")
_MAY_LEAD_TO_VALUE = re.compile(r"[\s{]|^(?!@)[^:/]*+[:/].*@|^-[A-Za-z]|=.?-")


def is_ordinary(text: str) -> bool:
    """Whether a name, a path or a sentence is only plain words, with no sign that could lead to a value."""
    if len(text) > 300 or re.search(r"[=:@{\[]|(?:^| )-", text) or "bearer" in text.lower():
        return False
    return _has_only_plain_words(text)


def is_ordinary_name(name: str) -> bool:
    """In a name, a value may also follow a mere space, or be base64."""
    if re.search(r"[/+\\]", name) or not is_ordinary(name):
        return False
    words = name.split()
    leading = (" ".join(words[:count]) for count in range(1, len(words)))
    return not any(start.lower().startswith("x-") or names_credential(start) for start in leading)


@lru_cache(maxsize=16384)
def may_hold_credential(text: str, key: str = "", is_argument: bool = False) -> bool:
    """`key` is the variable or header that `text` sets, or the argument before it."""
    by_itself = _by_itself(text) if len(text) >= _SHORTEST_CREDENTIAL else None
    if by_itself is None:
        return False
    if by_itself or key.lower() in _BEFORE_CREDENTIALS:
        return True
    follows_variable = is_argument and "_" in key and key.isidentifier()  # as an image follows `-e API_TOKEN`
    return bool(key) and not follows_variable and names_credential(key)


def _by_itself(text: str) -> bool | None:
    """None if too little is written out for any key to make it a credential."""
    literal = re.sub(r"\$\{(?:env:)?\w+(?::-\w{0,5})?\}", "$", text) if "${" in text else text
    if len(literal.removeprefix("Bearer ")) < _SHORTEST_CREDENTIAL:
        return None
    if _MAY_LEAD_TO_VALUE.search(literal[:20_000]) or not _has_only_plain_words(literal):
        return True
    return ("=" in literal or ":" in literal) and any(map(literal.lower().__contains__, _HINTS))


def may_have_commented_credential(text: str) -> bool:
    """For a whole file. Looking for its comments costs more than this."""
    tails = re.finditer(r"#.*|(?<!:)//.*|/\*(?s:.*?)(?:\*/|\Z)", text)
    return not all(_has_only_plain_words(tail[0]) for tail in tails)


def _has_only_plain_words(text: str) -> bool:
    return all(map(is_plain, _LONG_WORD.findall(text)))
