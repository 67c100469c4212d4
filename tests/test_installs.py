"""The ways to install mcpenv, each in a fresh environment outside the checkout."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

import mcpenv
from mcpenv.clients import NAMES, get_client
from tests.scratch import SCRIPTS, needs_sh

ROOT = Path(__file__).parent.parent
FOREIGN = "error[foreign-placeholder]"
installs = pytest.mark.installs


def install(*words, **options):
    """A step that needs this machine's settings for reaching a package index."""
    return subprocess.run(list(map(str, words)), capture_output=True, text=True, timeout=900, **options)


@pytest.fixture
def broken(scratch):
    shutil.copytree(ROOT / "examples" / "broken", scratch.project, dirs_exist_ok=True)
    return scratch


@installs
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_checks_the_example(broken, source):
    venv, requirement = broken.root / "venv", f"git+{ROOT.as_uri()}"
    if source == "wheel":
        install(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", broken.root, ROOT, check=True)
        [requirement] = broken.root.glob("mcpenv-*.whl")
    install(sys.executable, "-m", "venv", venv, check=True)
    install(venv / "bin" / "pip", "install", requirement, check=True)

    def run(*words):
        return subprocess.run([venv / "bin" / "mcpenv", *words], cwd=broken.cwd, env=broken.env, capture_output=True)

    result = run()
    assert (result.returncode, result.stdout.decode()) == (1, broken.call().stdout)
    assert run("clients").stdout.decode() == broken.call("clients").stdout
    assert list(venv.glob("lib/*/site-packages/mcpenv/py.typed"))


@installs
@pytest.mark.parametrize(
    ("beside", "said"),
    [
        ([], "needs the extra"),
        (["mcp<2", "langchain-mcp-adapters"], "needs the extra"),
        (["mcp>=2.4.1"], "cannot listen"),
    ],
)
def test_it_installs_beside_either_release_of_the_sdk(scratch, beside, said):
    venv = scratch.root / "venv"
    install(sys.executable, "-m", "venv", venv, check=True)
    install(venv / "bin" / "pip", "install", ROOT, *beside, check=True)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        words = [venv / "bin" / "mcpenv", "serve", "--http", str(taken.getsockname()[1])]
        result = subprocess.run(words, cwd=scratch.cwd, env=scratch.env, capture_output=True, text=True, timeout=120)
    assert (result.returncode, result.stderr.count("\n"), said in result.stderr) == (1, 1, True)


def test_without_the_extra_one_line_says_what_to_install(scratch):
    script = "import sys; sys.modules['mcp'] = None; from mcpenv.cli import main; sys.exit(main(['serve', '--http=0']))"
    result = subprocess.run([sys.executable, "-c", script], cwd=scratch.cwd, env=scratch.env, capture_output=True)
    (line,) = result.stderr.decode().splitlines()
    assert result.returncode == 1 and "mcpenv[http]" in line and 'pip install "mcp>=2.4.1,<3"' in line


@installs
def test_the_pre_commit_hook(broken):
    install("git", "init", broken.project, check=True)
    install("git", "add", ".mcp.json", cwd=broken.project, check=True)
    words = (sys.executable, "-m", "pre_commit", "try-repo", ROOT, "mcpenv", "--all-files")
    result = install(*words, cwd=broken.project, env=for_installing(broken))
    assert result.returncode == 1
    assert FOREIGN in result.stdout
    assert "error[unset]" not in result.stdout


@installs
def test_the_script_of_the_action(broken):
    script = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"][-1]["run"]
    given = {"PYTHON": sys.executable, "ARGS": "--client\n claude-code", "SARIF_FILE": "found.sarif"}
    given |= {"RUNNER_TEMP": str(broken.root), "GITHUB_ACTION_PATH": str(ROOT)}
    result = install("bash", "-eo", "pipefail", "-c", script, cwd=broken.project, env=for_installing(broken) | given)
    assert result.returncode == 1
    assert result.stdout.startswith("::error file=.mcp.json,line=14,")
    assert len(json.loads((broken.project / "found.sarif").read_text())["runs"][0]["results"]) == 1


@needs_sh
@pytest.mark.parametrize(
    ("args", "expected"), [("", {"api", "web"}), ("--ignore runner", {"api", "web"}), ("--strict api", {"api"})]
)
def test_the_action_walks_the_folder_unless_it_is_given_a_path(scratch, args, expected):
    """This environment stands in for the one that the script would install."""
    for package in ("api", "web"):
        scratch.servers(f"project/{package}/.mcp.json", s={"command": "node", "env": {"A": "${env:A}"}})
    (scratch.project / "runner").mkdir()
    scratch.write("mcpenv/bin/pip", "#!/bin/sh\n")
    (scratch.root / "mcpenv/bin/mcpenv").symlink_to(SCRIPTS / "mcpenv")
    script = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"][-1]["run"]
    env = scratch.env | {"PYTHON": "true", "ARGS": args, "RUNNER_TEMP": str(scratch.root)}
    result = subprocess.run(["bash", "-ec", script], cwd=scratch.project, env=env, capture_output=True, text=True)
    assert (result.returncode, set(re.findall(r"::error file=(\w+)/", result.stdout))) == (1, expected)


@installs
def test_the_hook_and_the_action_find_a_missing_copy(scratch):
    shutil.copytree(ROOT / "examples" / "team", scratch.project, dirs_exist_ok=True)
    scratch.write("project/mcpenv.toml", 'clients = ["claude-code", "codex"]\n[sync]\nsource = ".mcp.json"\n')
    install("git", "init", scratch.project, check=True)
    words = (sys.executable, "-m", "pre_commit", "try-repo", ROOT, "mcpenv-sync", "--all-files")
    result = install(*words, cwd=scratch.project, env=for_installing(scratch))
    assert result.returncode == 1 and '"db" is missing' in result.stdout

    script = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"][-1]["run"]
    given = {
        "PYTHON": sys.executable,
        "SYNC": "true",
        "RUNNER_TEMP": str(scratch.root),
        "GITHUB_ACTION_PATH": str(ROOT),
    }
    result = install("bash", "-eo", "pipefail", "-c", script, cwd=scratch.project, env=for_installing(scratch) | given)
    assert result.returncode == 1
    assert result.stdout.startswith("::error file=.codex/config.toml,line=1,")


def for_installing(scratch):
    """The scratch environment, and only what pip needs to reach its index."""
    listed = install(sys.executable, "-m", "pip", "config", "list", check=True).stdout
    settings = re.findall(r"(?m)^(?:global|install|:env:)\.([\w-]+)='(.*)'$", listed)
    pip = {f"PIP_{key.upper().replace('-', '_')}": value.replace("\\n", " ").strip() for key, value in settings}
    network = {name: value for name, value in os.environ.items() if re.search(r"(?i)_proxy$|^SSL_CERT|CA_BUNDLE", name)}
    return scratch.env | pip | network


@pytest.mark.parametrize("name", NAMES)
def test_the_hook_sees_each_clients_project_file(scratch, name):
    hook, *_ = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    host = mcpenv.Host(environ={"HOME": "/home"}, cwd="/project", platform="linux", files={})
    paths = [host.relative(place[0]) for scope, place in get_client(name).places(host).items() if scope == "project"]
    assert [path for path in paths if not re.search(hook["files"], path)] == []
