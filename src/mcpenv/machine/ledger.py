"""What this user has stored, for whom, and from which configs. The file holds no value.

An entry names its place in the store, and any copy of the entry names it too. This is how a copy is told from the
original, how entries in other projects are found, and how the keychain is listed.
"""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from mcpenv.model.host import Host
from mcpenv.model.prediction import Prediction
from mcpenv.runtime.secrets_file import FORMAT, KEYCHAIN_ROOT
from mcpenv.text.errors import FileError, MissingFileError
from mcpenv.text.message import Message, listed, say
from mcpenv.text.parts import Name

LAYOUT = f"v{FORMAT}"  # the first step of every path and service
_FORMAT = 1


class KnownConfig(NamedTuple):
    file: str
    client: str
    folder: str  # where the client is started


class Owner(NamedTuple):
    """One server, in whichever clients."""

    folder: str  # empty for the user's own
    server: str


class Ledger:
    def __init__(self, host: Host) -> None:
        folder = own_folder(host)
        self.host = host
        self.path = folder and os.path.join(folder, "ledger.json")
        self._usual_root = usual_root(host)
        self.saved: str | None = None
        self.configs: list[KnownConfig] = []
        self.places: dict[str, list[str]] = {}  # each with the variables that its entry was given for the keychain
        self.positions: dict[str, dict[str, int]] = {}  # by place: where its variables or headers stood in the entry
        self.owners: dict[str, list[Owner]] = {}  # by place: for whom it was stored, and who was allowed it since
        self.folders: list[str] = []  # those that --store named

    def load(self) -> None:
        """Raises `FileError`."""
        if self.path is None:
            return
        try:
            self.saved = self.host.read_text(self.path)
            data = json.loads(self.saved.removeprefix("\ufeff"))
            if data["format"] != _FORMAT:
                raise FileError(self.path, say("its format is not {}; upgrade mcpenv", _FORMAT))
            self.configs = [KnownConfig(*(str(each[key]) for key in KnownConfig._fields)) for each in data["configs"]]
            self.places = {where: list(map(str, added)) for where, added in data["places"].items()}
            self.owners = {where: [Owner(*map(str, each)) for each in own] for where, own in data["owners"].items()}
            self.positions = {
                where: {key: int(index) for key, index in own.items()} for where, own in data["positions"].items()
            }
            self.folders = list(map(str, data["folders"]))
        except MissingFileError:
            self.saved = None
        except FileError:
            raise
        except (ValueError, LookupError, TypeError, AttributeError):
            raise FileError(self.path, say("it is damaged; it holds no secret, so delete it, and try again")) from None

    def text(self) -> str:
        configs = [config._asdict() for config in self.configs]
        by_place = {"places": self.places, "positions": self.positions, "owners": self.owners}
        return json.dumps({"format": _FORMAT, "configs": configs, **by_place, "folders": self.folders}, indent=2) + "\n"

    def foreign_places(self, server: Prediction) -> list[str]:
        """Those that an entry names, though they were not stored for it, if others may have written its file."""
        if server.scope not in ("project", "plugin") or self.host.portable:
            return []
        roots = self.roots()
        named = dict.fromkeys(where for text in _texts_of(server) for where in self._places_in(text, server, roots))
        return [where for where in named if owner_of(server) not in self.owners.get(where, ())]

    def whose(self, places: list[str]) -> Message:
        """Completes the words "what was stored"."""
        owners = dict.fromkeys(self.owners[where][0] for where in places if self.owners.get(where))
        names = [
            say('"{}" of {}', Name(name), self.host.shown(folder) if folder else say("your own config"))
            for folder, name in owners
        ]
        return say("for {}", listed(names)) if names else say("for an entry that mcpenv has no record of")

    def roots(self) -> list[str]:
        """The stores of files that exist."""
        roots = [self.host.resolve(folder, LAYOUT) for folder in self.folders]
        return [root for root in (self._usual_root, *roots) if root and self.host.files.is_dir(root)]

    def _places_in(self, text: str, server: Prediction, roots: list[str]) -> Iterator[str]:
        """However the path is spelled: from any variable, in a script, or as a link in the project."""
        in_keychain = re.findall(rf"{KEYCHAIN_ROOT}[\w.-]+/[\w.-]+/\w+", text) if KEYCHAIN_ROOT in text else []
        for where in in_keychain:
            # A keychain cannot be asked here. A place with a project's number is recorded if it was ever stored.
            if where in self.places or not re.search(r"-\d{4}-\d{4}\.", where):
                yield where
        host = self.host
        for root in roots:
            tails = re.findall(rf"{LAYOUT}[/\\]+([\w./\\-]+)", text)
            words = {text, *re.findall(r"[^\s'\"={};]+", text.replace("{file:", "{"))}
            paths = [host.resolve(root, *re.split(r"[/\\]+", tail)) for tail in tails]
            for folder in {host.project_of(server.file), host.path.dirname(server.file), host.cwd}:
                paths += (host.resolve(folder, host.expand_home(word)) for word in words)
            real_root = host.files.real_path(root)
            for real in map(host.files.real_path, filter(host.files.is_file, paths)):
                if host.contains(real_root, real):
                    yield host.resolve(root, host.path.relpath(real, real_root))


def read_ledger(host: Host) -> Ledger:
    """A file that cannot be read vouches for nothing."""
    ledger = Ledger(host)
    with suppress(FileError):
        ledger.load()
    return ledger


def own_folder(host: Host) -> str | None:
    """Not the folder of settings, which many people keep in git."""
    if host.is_windows:
        folder = host.at_home("AppData", "Local", moved_by="LOCALAPPDATA")
    elif os.path.isabs(host.environ.text("XDG_DATA_HOME")):
        folder = host.resolve(host.environ.text("XDG_DATA_HOME"))
    else:
        folder = host.at_home(".local", "share")
    return folder and os.path.join(folder, "mcpenv")


def usual_root(host: Host) -> str | None:
    folder = own_folder(host)
    return folder and os.path.join(folder, "secrets", LAYOUT)


def project_of(server: Prediction) -> str | None:
    """The folder that the entry is for; None if it is for every folder."""
    host = server.host
    if server.scope not in ("project", "local"):
        return None
    kept_for = (step for step in map(str, server.entry.route[:-1]) if host.path.isabs(step))
    return next(kept_for, None) or host.project_of(server.file)


def owner_of(server: Prediction) -> Owner:
    """A git worktree counts as its main checkout."""
    host = server.host
    folder = host.path.dirname(server.file) if server.scope == "plugin" else project_of(server)
    if folder is None:
        return Owner("", server.name)
    there = host.in_folder(folder)
    if (root := there.git_root()) and (main := there.main_checkout()):
        folder = host.resolve(main, host.path.relpath(folder, root))
    return Owner(host.files.real_path(folder), server.name)


def _texts_of(server: Prediction) -> list[str]:
    nodes = (node for node in server.entry.walk() if isinstance(node.data, str))
    written = [node.document.as_written(node.route) or node.data for node in nodes]
    return list(dict.fromkeys([*written, *(field.reveal_known() for field in server.fields)]))
