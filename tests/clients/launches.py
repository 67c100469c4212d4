"""Real files in a scratch folder, and the servers that a client starts from them.

Where MCPENV_TEST_CLIENTS lists the folders of installed clients and Node, `started` also launches the client, and
requires that each server receives what was predicted. docs/development/drift.md has the command.
"""

import json
import os
import shutil
import subprocess
import zipfile

import pytest

from mcpenv.checking.findings import findings_in
from mcpenv.clients import get_client
from mcpenv.clients.recipes import RECIPES
from mcpenv.measure import receipts
from mcpenv.measure.lab import Lab
from mcpenv.measure.trial import Rehearsal, filled
from mcpenv.model.files import Disk
from mcpenv.model.host import Host
from mcpenv.predicting.forecasting import predict
from mcpenv.syntax.inline import whole_file

REAL = os.environ.get("MCPENV_TEST_CLIENTS")
_OWN_ETC = 'mount -t overlay overlay -o "ro,lowerdir=$0:/etc" /etc && exec "$@"'


class _Disk(Disk):
    """`/etc` is the scratch folder's."""

    def __init__(self, root):
        def moved(method):
            return lambda path, *rest: method(f"{root}{path}" if path.startswith("/etc/") else path, *rest)

        for name in ("read", "exists", "is_file", "is_dir", "names_in"):
            setattr(self, name, moved(getattr(self, name)))


class Setup:
    """A client without a terminal, in a folder that nobody has trusted yet."""

    def __init__(self, scratch, client):
        self.scratch, self.client, self.recipe = scratch, client, RECIPES[client]
        self.root, self.home, self.project = scratch.root, scratch.home, scratch.project
        self.lab = Lab(Rehearsal(self.recipe, get_client(client).spelling, trusted=False), scratch.root)
        self.lab.write_files()
        self.lab.env["PATH"] = os.pathsep.join(filter(None, [REAL, scratch.env["PATH"]]))
        self.url = self.lab.listener.url

    def local(self, label, *args, **keys):
        """An entry that `started` knows by `label`."""
        return {"command": self.lab.recorder, "args": [label, *args], **keys}

    def remote(self, label, base=None):
        return {"type": "http", "url": f"{base or self.url}/mcp/{label}/"}

    def write(self, name, content):
        is_toml = name.endswith(".toml") and isinstance(content, dict)
        return self.scratch.write(name, whole_file(content, "toml") if is_toml else content)

    def enter(self, name):
        self.scratch.cwd = self.lab.cwd = self.root / name
        self.lab.cwd.mkdir(parents=True, exist_ok=True)
        self.lab.env["PWD"] = str(self.lab.cwd)

    def forecast(self, *arguments, env=None, headless=True):
        host = Host(environ=self.lab.env | (env or {}), cwd=self.lab.cwd, files=_Disk(self.root), headless=headless)
        host.arguments = arguments
        return predict(self.client, host=host)

    def problems(self, *arguments, env=None):
        return problems_in(self.forecast(*arguments, env=env))

    def started(self, *arguments, env=None):
        """By label, what each server receives."""
        found = {}
        for server in self.forecast(*arguments, env=env).servers:
            if server.status == "starts":
                receipt = receipts.predicted(server, self.lab.recorder)
                found[receipt.get("args.0") or receipt["url"].split("/")[2]] = receipt
        if REAL:
            self._confirm(found, arguments, env or {})
        return found

    def _confirm(self, predicted, arguments, env):
        lab, usual = self.lab, self.lab.env
        for record in (self.root / "records").iterdir():
            record.unlink()
        lab.listener.requests.clear()
        (self.root / "etc").mkdir(exist_ok=True)
        unshare = shutil.which("unshare", path=usual["PATH"])
        program = [unshare, "-rm", "sh", "-c", _OWN_ETC, str(self.root / "etc"), self.recipe.program]
        lab.env = usual | env
        run = lab.launch(
            [*program, *filled(self.recipe.arguments, lab.tokens), *arguments], expected=predicted, timeout=150
        )
        lab.env = usual
        assert "mount:" not in run.output
        assert run.status is not None or run.observed, "the client neither ended nor started a server"
        differences = [
            (one.server, one.field, one.predicted.get(one.field), one.observed.get(one.field))
            for one in receipts.differences(predicted, run.observed, self.recipe.unsteady)
        ]
        assert not differences, f"{differences}\n{run.output[-600:]}"


def setup_of(client):
    """A fixture."""

    @pytest.fixture
    def fixture(scratch):
        if os.name == "nt":
            pytest.skip("the recorder is a script with a shebang")
        setup = Setup(scratch, client)
        with setup.lab.listener:
            yield setup

    return fixture


def problems_in(forecast):
    """The rule and the file's name, for each error and warning."""
    findings = findings_in(forecast)
    return [(found.rule, os.path.basename(found.file)) for found in findings if found.severity != "note"]


def git(scratch, folder, *words):
    if not shutil.which("git", path=scratch.env["PATH"]):
        pytest.skip("needs git")
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    command = ["git", "-C", scratch.root / folder, *identity, *words]
    subprocess.run(command, env=scratch.env | {"GIT_CONFIG_NOSYSTEM": "1"}, check=True, capture_output=True)


def add_worktree(scratch, name="tree"):
    """Makes `project` a repository, with a worktree at `name`."""
    git(scratch, "project", "init")
    git(scratch, "project", "commit", "--allow-empty", "-m", "Start")
    git(scratch, "project", "worktree", "add", scratch.root / name)


def bundle_manifest(name, config, **keys):
    server = {"type": "binary", "entry_point": "server/main.js", "mcp_config": config}
    about = {"version": "1.0.0", "description": "A test", "author": {"name": "Test"}}
    return {"manifest_version": "0.3", "name": name, **about, "server": server, **keys}


def write_bundle(path, manifest):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("manifest.json", json.dumps(manifest, indent=2))
        archive.writestr("server/main.js", "")
