"""Probes one published server from npm and one from PyPI. It installs them, so it runs only when named:

pytest tests/live/published.py
"""

import os
import shutil
import subprocess
import sys

NPM_SERVER = "@modelcontextprotocol/server-everything@2026.8.31"
PYPI_SERVER = "mcp-server-time==2026.10.19"


def assert_works(scratch, program, tool, arguments):
    scratch.servers(one={"command": str(program)})
    (result,) = scratch.json("probe", "--yes", "--timeout", "90", "--call", tool, "--arguments", arguments)["servers"]
    assert (result["verdict"], result["call"]) == ("ok", "succeeded"), result


def test_a_server_from_npm(scratch):
    subprocess.run(["npm", "install", "--prefix", scratch.root, "--ignore-scripts", NPM_SERVER], check=True)
    scratch.env["PATH"] = os.path.dirname(shutil.which("node"))
    assert_works(scratch, scratch.root / "node_modules/.bin/mcp-server-everything", "echo", '{"message": "hello"}')


def test_a_server_from_pypi(scratch):
    scripts = scratch.root / "venv/bin"
    subprocess.run([sys.executable, "-m", "venv", scripts.parent], check=True)
    subprocess.run([scripts / "python", "-m", "pip", "install", "--quiet", PYPI_SERVER], check=True)
    assert_works(scratch, scripts / "mcp-server-time", "get_current_time", '{"timezone": "UTC"}')
