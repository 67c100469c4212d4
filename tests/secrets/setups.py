"""Configs with secrets in them, a keychain to move those to, and what a launched server really receives."""

import json
import shlex
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import keyring

import mcpenv
from mcpenv.clients import get_client
from mcpenv.edit.formats.changes import follow
from tests.hiding_places import config_text, local
from tests.scratch import WINDOWS
from tests.secrets.keychain import FileKeychain
from tests.secrets.world import edit, parsed

TOKEN, OTHER = "Zq8xJv3Kw7Qz9XjV5kW2qZ4x", "Hh3nB7cV2mX9pL4sD6fG8jK1"
_RECORDER = "import json, os, sys; print(json.dumps([sys.argv[1:], dict(os.environ)]))"


def recorder(scratch, *args, **more):
    script = scratch.write("recorder.py", _RECORDER)
    return local("-IS", str(script), *args, command=sys.executable, **more)


def write_config(scratch, client, entries, scope="user"):
    """In the client's file of that scope, or else in one that `selection` names."""
    places, spelling = get_client(client).places(scratch.host()), get_client(client).spelling
    place = places.get(scope) or next(iter(places.values()), None)
    for entry in entries.values():
        words = entry.get("args", [])
        entry |= {"args": [spelling.quoted(word, "args", windows=False) for word in words]} if words else {}
    return scratch.write(place.path if place else "project/servers.json", config_text(spelling, entries))


def selection(scratch, client):
    return [] if get_client(client).places(scratch.host()) else ["--client", client, "--config", "servers.json"]


def servers(scratch, client):
    forecast = mcpenv.predict(client, configs=selection(scratch, client)[3:], host=scratch.host())
    return {server.name: server for server in forecast.servers}


def launched(scratch, server):
    """The arguments and variables of the recorder, started as the client would start it."""
    assert server.status in ("starts", "needs-approval"), server.reason
    words = [word.reveal_known() for word in (server.command, *server.args)]
    env = {name: value.reveal_known() for name, value in server.env.items()}
    done = subprocess.run(words, executable=server.program, env=env, cwd=scratch.cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def sent_headers(scratch, server):
    headers = {name: value.reveal() for name, value in server.headers.items()}
    if line := server.entry.value(server.spelling.header_helper or ""):
        headers |= json.loads(
            subprocess.check_output(line if WINDOWS else shlex.split(line), env=scratch.env, cwd=scratch.cwd)
        )
    return headers


def holders(scratch, text=TOKEN):
    """Every file with this text in it."""
    return {path for path in scratch.root.rglob("*") if path.is_file() and text.encode() in path.read_bytes()}


@contextmanager
def keychain(scratch):
    """The real `keyring` package with a backend in a file, for this process and for those that it launches."""
    folder = Path(sys.modules[FileKeychain.__module__].__file__).parent
    settings = f"[backend]\ndefault-keyring=keychain.FileKeychain\nkeyring-path={folder}\n"
    scratch.write("home/.config/python_keyring/keyringrc.cfg", settings)
    if WINDOWS:
        scratch.env["LOCALAPPDATA"] = str(scratch.home / "AppData" / "Local")
        scratch.write("home/AppData/Local/Python Keyring/keyringrc.cfg", settings)
    with mock.patch.object(keyring.core, "_keyring_backend", FileKeychain()):
        yield scratch.home / "keychain.json"


def move(scratch, *words, to="env-file"):
    return scratch.call("secrets", "move", "--to", to, "--yes", *words)


def copy_entry(config, server, name):
    """As a person would, beside the original."""
    *table, _ = server.entry.route
    document, key = parsed(config), server.spelling.name_key
    entry = follow(document.data, server.entry.route)[1] | ({key: name} if key else {})
    edit(config, (*table, len(follow(document.data, table)[1]) if server.spelling.is_list else name), entry)
