"""The official clients against the stdio server."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from mcp import StdioServerParameters

from tests.scratch import SCRIPTS
from tests.server.talk import ECHO, SERVE, through_sdk

HERE = Path(__file__).parent
EXAMPLE = HERE.parents[1] / "examples" / "sdk-sentinel"
NODE = shutil.which("node")
SENTINEL = {"omitted": "absent", "empty": "absent", "explicit": "present"}

typescript = pytest.mark.skipif(
    not (NODE and (EXAMPLE / "node_modules").is_dir()), reason="needs: npm install --prefix examples/sdk-sentinel"
)


def node(scratch, *words):
    env = scratch.env | {"PATH": os.pathsep.join([str(SCRIPTS), scratch.env["PATH"]])}
    return subprocess.check_output([NODE, *words], cwd=scratch.cwd, env=env, text=True, timeout=60)


@pytest.mark.parametrize(("mode", "version"), [("legacy", "2025-11-25"), ("auto", "2026-07-28")])
@pytest.mark.parametrize(("command", "tools"), [(ECHO, ["env_echo"]), (SERVE, ["env_echo", "env_probe"])])
def test_python(scratch, command, tools, mode, version):
    # The SDK lays `env` over these variables of its own process.
    env = dict.fromkeys(["LOGNAME", "SHELL", "TERM", "USER"], "dummy") | scratch.env
    server = StdioServerParameters(command=command[0], args=command[1:], cwd=scratch.cwd, env=env)
    agreed, listed, reply = through_sdk(server, tools[-1], mode)
    assert (agreed, listed, list(reply["variables"])) == (version, tools, ["PWD", "WORKSPACE_SLUG"])


@typescript
@pytest.mark.parametrize(
    ("major", "mode", "version"), [("1", "legacy", None), ("2", "legacy", "2025-11-25"), ("2", "auto", "2026-07-28")]
)
def test_typescript(scratch, major, mode, version):
    assert json.loads(node(scratch, HERE / "client.cjs", major, mode, *ECHO)) == [version, ["env_echo"], "project"]


@typescript
def test_a_sentinel_arrives_only_when_it_is_passed(scratch):
    assert dict(line.split(": ") for line in node(scratch, EXAMPLE / "sentinel.mjs").splitlines()) == SENTINEL


@pytest.mark.parametrize(("name", "state"), SENTINEL.items())
def test_explain_predicts_the_same(scratch, name, state):
    options = "--client", "typescript-sdk", "--config", EXAMPLE / "servers.json", "--format", "json"
    result = scratch.run("explain", name, "SENTINEL", *options, env={"SENTINEL": "hello", "PATH": str(SCRIPTS)})
    (server,) = json.loads(result.stdout)["servers"]
    assert server["status"] == "starts"
    assert ("SENTINEL" in server["env"], "SENTINEL" in server["withheld"]) == (state == "present", state == "absent")
    assert result.returncode == (state == "absent")
