"""A throwaway home and project, and mcpenv run there with nothing of the real environment."""

import io
import json
import os
import re
import subprocess
import sys
import sysconfig
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path
from unittest import mock

import coverage
import pytest

from mcpenv.cli import main
from mcpenv.model.host import Host

PROGRAMS = ("probe", "demo-server", "node", "npx", "uvx", "docker", "python3")
_FROM_USR_BIN = ("sh", "bash", "env")
SCRIPTS = Path(sysconfig.get_path("scripts"))
CHECKOUT = Path(__file__).parents[1]
SOURCE = CHECKOUT / "src" / "mcpenv"

WINDOWS = os.name == "nt"


def not_on_windows(reason):
    return pytest.mark.skipif(WINDOWS, reason=reason)


needs_links = not_on_windows("Windows lets only an administrator make a symbolic link")
needs_sh = not_on_windows("it runs a POSIX shell")


def _measuring(words):
    """A clean environment hides a process from coverage, so commands tested only as processes start under it."""
    if not (coverage.Coverage.current() and words[:1] in [("probe",), ("measure",)]):
        return []
    options = [f"--rcfile={CHECKOUT}/pyproject.toml", f"--data-file={CHECKOUT}/.coverage", f"--source={SOURCE}"]
    return [sys.executable, "-m", "coverage", "run", "--parallel-mode", *options]


class Scratch:
    def __init__(self, root):
        self.root = Path(root).resolve()
        self.home, self.project, self.bin = self.root / "home", self.root / "project", self.root / "bin"
        self.cwd = self.project
        self.env = {"HOME": str(self.home), "PATH": f"{self.bin}:/usr/bin:/bin"}
        if WINDOWS:
            self.env |= {"PATH": str(self.bin), "USERPROFILE": str(self.home), "SYSTEMROOT": os.environ["SYSTEMROOT"]}
        self.home.mkdir()
        self.project.mkdir()
        for program in (*PROGRAMS, *_FROM_USR_BIN) if WINDOWS else PROGRAMS:
            self.write(f"bin/{program}.exe" if WINDOWS else f"bin/{program}", "#!/bin/sh\n")

    def write(self, name, content):
        """Write text, bytes or JSON data below the root. Files in a `bin` folder are executable."""
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if not isinstance(content, str | bytes):
            content = json.dumps(content, indent=2) + "\n"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        if "bin" in Path(name).parts[:-1]:
            path.chmod(0o755)
            if WINDOWS and not path.suffix:
                path.with_suffix(".exe").touch()
        return path

    def as_posix(self, data):
        """Text or JSON data, with the paths below the root as POSIX has them: with slashes, and without `.exe`."""
        if isinstance(data, dict):
            return {key: self.as_posix(value) for key, value in data.items()}
        if isinstance(data, list):
            return [self.as_posix(item) for item in data]
        if not (WINDOWS and isinstance(data, str)):
            return data
        below = r"[\\/]+".join(map(re.escape, self.root.as_posix().split("/"))) + r"[\w\\/.@-]*"
        return re.sub(below, lambda path: re.sub(r"\\+", "/", path[0]).removesuffix(".exe"), data)

    def servers(self, name="project/.mcp.json", /, **entries):
        return self.write(name, {"mcpServers": entries})

    def host(self, env=None, **options):
        return Host(environ=self.env | (env or {}), cwd=self.cwd, **options)

    def run(self, *words, env=None, input=None, timeout=120):
        """The installed command, as a real process."""
        result = subprocess.run(
            [*_measuring(words), SCRIPTS / "mcpenv", *map(str, words)],
            cwd=self.cwd,
            env=self.env | (env or {}),
            input=(input or "").encode(),  # as text, its line ends would change on Windows
            capture_output=True,
            timeout=timeout,
        )
        result.stdout, result.stderr = (out.decode().replace("\r\n", "\n") for out in (result.stdout, result.stderr))
        return result

    def call(self, *words, env=None):
        """The command in this process, which is much quicker."""
        with (
            mock.patch.dict(os.environ, self.env | (env or {}), clear=True),
            mock.patch("sys.stdin", io.StringIO()),
            chdir(self.cwd),
            redirect_stdout(io.StringIO()) as stdout,
            redirect_stderr(io.StringIO()) as stderr,
        ):
            status = main(list(map(str, words)))
        return subprocess.CompletedProcess(words, status, stdout.getvalue(), stderr.getvalue())

    def json(self, *words, env=None):
        result = self.call(*words, "--format", "json", env=env)
        assert result.stdout, result.stderr
        return json.loads(result.stdout)
