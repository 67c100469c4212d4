"""The names in an installed package's own code. A package that cannot be read whole and cheaply tells nothing."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice
from typing import cast

from mcpenv.model import limits
from mcpenv.model.host import Host
from mcpenv.predicting.arrival.whereabouts import Memo
from mcpenv.predicting.installed.packages import Package

_ENDINGS = (".js", ".mjs", ".cjs", ".ts", ".mts", ".cts", ".py")
_NOT_ITS_OWN = frozenset("node_modules venv site-packages __pycache__ __tests__ test tests coverage".split())
# Servers often read through a helper, so a quoted name counts as much as `env.NAME`.
_LOOKED_UP = r"""(?:env\.|["'`])([A-Z][A-Z0-9]{0,30}(?:_[A-Z0-9]{1,30}){1,8})(?![\w ])"""


class _UnfitError(Exception):
    """The package is huge, minified, linked or unreadable."""


class PackageCode:
    def __init__(self, text: str) -> None:
        self._text = text.upper()
        self.looked_up = list(dict.fromkeys(re.findall(_LOOKED_UP, text)))

    def mentions(self, name: str) -> bool:
        """In any letter case, since a settings class reads `api_key` from `API_KEY`. Built names count too."""
        name = name.upper()
        if self._has_word(name):
            return True
        cuts = [place + 1 for place, letter in enumerate(name) if letter == "_"]
        return any(self._has_quoted(name[:cut]) or f"}}{name[cut - 1 :]}" in self._text for cut in cuts)

    def _has_word(self, word: str) -> bool:
        found = re.finditer(rf"{re.escape(word)}(?![A-Z0-9_])", self._text)
        return any(not re.match("[A-Z0-9_]", self._text[one.start() - 1 : one.start()]) for one in found)

    def _has_quoted(self, prefix: str) -> bool:
        return prefix in self._text and re.search(rf"""{re.escape(prefix)}["'`${{]""", self._text) is not None


def memo_of_code() -> Memo:
    """Checks that start from copies of one such memo read each package once between them."""
    return {"code": {}}


def code_of(host: Host, package: Package, memo: Memo) -> PackageCode | None:
    read = cast(dict[Package, PackageCode | None], memo.setdefault("code", {}))
    if package not in read:
        try:
            read[package] = PackageCode(_text(host, package))
        except (_UnfitError, OSError, ValueError):
            read[package] = None
    return read[package]


def _text(host: Host, package: Package) -> str:
    folder = host.files.real_path(package.folder)
    paths = _recorded(host, folder, package.record) if package.record else _below(host, folder, not package.script)
    listed = list(islice(paths, limits.PACKAGE_ENTRIES + 1))
    if len(listed) > limits.PACKAGE_ENTRIES:
        raise _UnfitError
    texts, room = [], limits.PACKAGE_BYTES
    for path in listed:
        if path.endswith(_ENDINGS) and not host.files.is_dir(path):
            _refuse_link(host, path)
            content = host.files.read(path, room + 1)
            room -= len(content)
            if room < 0 or max(map(len, content.split(b"\n"))) > limits.PACKAGE_LINE_BYTES:
                raise _UnfitError
            texts.append(content.decode(errors="replace"))
    return "\n".join(texts)


def _recorded(host: Host, folder: str, record: str) -> Iterator[str]:
    content = host.files.read(record, limits.MANIFEST_BYTES)
    if len(content) == limits.MANIFEST_BYTES:
        raise _UnfitError
    for line in content.decode().splitlines():
        path = host.resolve(folder, line.partition(",")[0])
        if path.startswith(host.path.join(folder, "")):
            yield path


def _below(host: Host, root: str, is_deep: bool) -> Iterator[str]:
    folders = [root]
    while folders:
        folder = folders.pop()
        for name in host.files.names_in(folder):
            if name.startswith(".") or name in _NOT_ITS_OWN:
                continue
            path = host.path.join(folder, name)
            yield path
            if is_deep and host.files.is_dir(path):
                _refuse_link(host, path)
                folders.append(path)


def _refuse_link(host: Host, path: str) -> None:
    if not host.same_path(host.files.real_path(path), path):
        raise _UnfitError
