"""The two places that a value can go: a private file, or the system's keychain."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any, NamedTuple

from mcpenv.edit import writing
from mcpenv.edit.secrets import private_files
from mcpenv.edit.secrets.private_files import StoreError
from mcpenv.machine.ledger import LAYOUT, own_folder, usual_root
from mcpenv.model.host import Host
from mcpenv.runtime import secrets_file
from mcpenv.runtime.extras import keyring_missing
from mcpenv.runtime.secrets_file import KEYCHAIN_ROOT
from mcpenv.text.errors import kind_of
from mcpenv.text.message import Message, say
from mcpenv.text.parts import Location


class Deposit(NamedTuple):
    store: Store
    where: str  # a path, or SERVICE/USER
    text: str
    replaces: str | None = None  # the text that is there, and is meant to go

    def __repr__(self) -> str:
        return f"<Deposit of {len(self.text)} characters>"


class Store:
    """Its methods raise `StoreError`."""

    title: Message
    root: str
    needs: tuple[str, ...] = ()  # the variables without which `mcpenv run` cannot reach it

    def layout(self, stem: str, secrets: Mapping[str, str]) -> list[Deposit]:
        """Where one entry's secrets go, given a name of the form CLIENT/SERVER."""
        raise NotImplementedError

    def read(self, where: str) -> str | None:
        raise NotImplementedError

    def supposing(self, host: Host, texts: Mapping[str, str]) -> Host:
        raise NotImplementedError

    def shown(self, where: str) -> Message:
        raise NotImplementedError

    def _write(self, deposit: Deposit, old: str | None) -> None:
        raise NotImplementedError

    def has_room_for(self, deposit: Deposit) -> bool:
        """A value that is there may be the only copy of another."""
        return self.read(deposit.where) in (None, "", deposit.text)

    def put(self, deposit: Deposit) -> None:
        """Store the text, and read it back."""
        old = self.read(deposit.where)
        if old not in (None, "", deposit.text, deposit.replaces):
            raise StoreError(say("{} was changed by another program; run this again", self.shown(deposit.where)))
        self._write(deposit, old)
        if self.read(deposit.where) != deposit.text:
            raise StoreError(say("{} does not give back what was stored", self.shown(deposit.where)))


class FileStore(Store):
    def __init__(self, host: Host, folder: str | None = None) -> None:
        self._host = host
        self.folder = folder and host.resolve(host.expand_home(folder))  # None for the usual one
        if self.folder:
            self._own_from = host.resolve(self.folder, LAYOUT)
            self.root = self._own_from
        else:
            own, root = own_folder(host), usual_root(host)
            if own is None or root is None:
                raise StoreError(say("HOME is not set; name a folder with --store"))
            self._own_from = own
            self.root = root
        self.title = host.shown(self.root)

    def layout(self, stem: str, secrets: Mapping[str, str]) -> list[Deposit]:
        return [Deposit(self, self._host.resolve(self.root, f"{stem}.env"), secrets_file.render(secrets))]

    def layout_apart(self, stem: str, secrets: Mapping[str, str]) -> list[Deposit]:
        """Each value as a file's whole text, for a client that pastes files in."""
        return [Deposit(self, self._host.resolve(self.root, stem, name), value) for name, value in secrets.items()]

    def read(self, where: str) -> str | None:
        private_files.check_folder(os.path.dirname(where), self._own_from)
        content = private_files.read(where)
        return None if content is None else content.decode(errors="replace")

    def has_room_for(self, deposit: Deposit) -> bool:
        private_files.check_folder(os.path.dirname(deposit.where), self._own_from)
        try:
            return super().has_room_for(deposit)
        except StoreError:
            return False  # something that is not ours has this name

    def supposing(self, host: Host, texts: Mapping[str, str]) -> Host:
        return host.with_files(texts)

    def shown(self, where: str) -> Message:
        return self._host.shown(where)

    def _write(self, deposit: Deposit, old: str | None) -> None:
        if not old:
            private_files.create(deposit.where, deposit.text.encode(), self._own_from)
        elif old != deposit.text:
            try:
                writing.write(writing.Rewrite(deposit.where, "json", old, deposit.text))
            except writing.WriteError as error:
                raise StoreError(say("{}: {}", self.shown(deposit.where), error.shown)) from None
        private_files.make_durable(deposit.where, self._own_from)


class Keychain(Store):
    title = say("the system's keychain")
    root = KEYCHAIN_ROOT
    needs = secrets_file.KEYCHAIN_VARIABLES

    def layout(self, stem: str, secrets: Mapping[str, str]) -> list[Deposit]:
        return [Deposit(self, f"{KEYCHAIN_ROOT}{stem}/{name}", value) for name, value in secrets.items()]

    def read(self, where: str) -> str | None:
        secret: str | None = self._call("get_password", where)
        return secret

    def supposing(self, host: Host, texts: Mapping[str, str]) -> Host:
        return host.with_keychain(texts)

    def shown(self, where: str) -> Message:
        return say("the keychain's {}", Location(where))

    def _write(self, deposit: Deposit, old: str | None) -> None:
        if old != deposit.text:
            self._call("set_password", deposit.where, deposit.text)

    def _call(self, function: str, where: str, *more: str) -> Any:
        try:
            import keyring
        except ImportError:
            raise StoreError(keyring_missing()) from None
        service, _, user = where.rpartition("/")
        try:
            return getattr(keyring, function)(service, user, *more)
        except Exception as error:  # each backend has errors of its own, and their text may quote anything
            cure = say("unlock it, or use --to env-file")
            raise StoreError(say("the keychain is locked, missing or full ({}); {}", kind_of(error), cure)) from None
