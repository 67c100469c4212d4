"""`check` with a folder, with named files of several clients, and with standard input."""

import json
import os
import random
import shutil
import subprocess

import pytest

import mcpenv
from mcpenv.machine.git import is_ignored
from mcpenv.predicting.gathering import files_below
from tests.scratch import needs_links

TOKEN = "Zq7Lm2Xv9Rt4Kp8WbN3c"
LEAK = {"command": "node", "env": {"API_TOKEN": TOKEN}}
needs_git = pytest.mark.skipif(not shutil.which("git"), reason="git is the reference")


def entry(written):
    return {"command": "node", "env": {"REGION": written}}


def found(scratch, *words):
    result = scratch.call("check", "--no-env", "--format", "json", *words)
    findings = json.loads(result.stdout)["findings"]
    return sorted((f["rule"], f["client"], f["file"]) for f in findings if f["severity"] != "note")


def git(scratch, *words):
    return subprocess.run(["git", *words], cwd=scratch.project, env=scratch.env, check=True, capture_output=True).stdout


def test_a_named_file_is_judged_by_the_clients_that_read_it(scratch):
    scratch.write("project/mcpenv.toml", 'clients = ["claude-code", "cursor"]\n')
    scratch.servers(s=entry("${REGION}"))
    scratch.servers("project/.cursor/mcp.json", s=entry("${env:REGION}"))
    assert found(scratch, ".mcp.json", ".cursor/mcp.json") == []
    assert found(scratch, "--client", "claude-code", ".cursor/mcp.json") == [
        ("foreign-placeholder", "claude-code", ".cursor/mcp.json")
    ]


@pytest.mark.parametrize("borrower", ["vscode@1.139.1", "qwen-code"])
def test_a_client_that_borrows_a_file_judges_only_the_entries_that_it_uses(scratch, borrower):
    scratch.write("project/mcpenv.toml", f'clients = ["claude-code", "{borrower}"]\n[sync]\nsource = ".mcp.json"\n')
    scratch.servers(s=entry("${REGION}"))
    assert [client for _, client, _ in found(scratch, ".mcp.json")] == [borrower.partition("@")[0]]
    assert scratch.call("sync").returncode == 0
    assert found(scratch, ".mcp.json") == found(scratch, ".") == []


def test_named_settings_are_read_and_their_project_is_checked(scratch):
    scratch.write("project/mcpenv.toml", 'clients = ["claude-code"]\n')
    scratch.servers(s=LEAK)
    expected = [("secret-exposed", "claude-code", ".mcp.json")]
    assert found(scratch, "mcpenv.toml") == found(scratch, "mcpenv.toml", ".mcp.json") == expected
    scratch.write("project/api/mcpenv.toml", 'clients = ["clade-code"]\n')
    for path in ("api/mcpenv.toml", "."):
        result = scratch.call("check", path)
        assert (result.returncode, "api/mcpenv.toml:1" in result.stderr) == (2, True)


def test_a_walk_finds_each_clients_file_in_each_package(scratch):
    scratch.servers("project/packages/api/.mcp.json", s=LEAK)
    scratch.servers("project/packages/web/.cursor/mcp.json", s=LEAK)
    scratch.write("project/cli/.codex/config.toml", f'[mcp_servers.s]\ncommand = "x"\nenv.API_TOKEN = "{TOKEN}"\n')
    scratch.write("project/cli/pyproject.toml", "not a config [")
    scratch.write("project/.vscode/settings.json", {"mcp": {"servers": {"s": {"command": "node"}}}})
    assert found(scratch, ".") == [
        ("secret-exposed", "claude-code", "packages/api/.mcp.json"),
        ("secret-exposed", "codex", "cli/.codex/config.toml"),
        ("secret-exposed", "cursor", "packages/web/.cursor/mcp.json"),
        ("wrong-location", "vscode", ".vscode/settings.json"),
    ]
    assert len(found(scratch, "packages", "packages/api", "packages/api/.mcp.json")) == 2


def test_each_config_is_judged_from_its_own_folder_and_settings(scratch):
    scratch.write("project/api/bin/serve", "#!/bin/sh\n")
    scratch.servers("project/api/.mcp.json", s={"command": "./bin/serve"}, t=LEAK)
    scratch.write("project/api/mcpenv.toml", 'ignore = ["secret-exposed"]\n')
    scratch.servers("project/web/.mcp.json", s={"command": "./bin/serve"})
    problems = [f for f in mcpenv.check(".", host=scratch.host()) if f.severity != "note"]
    assert [(f.rule, f.file) for f in problems] == [("command-not-found", str(scratch.project / "web/.mcp.json"))]
    assert found(scratch, "api/.mcp.json") == []


def test_a_walk_fixes_each_file(scratch):
    paths = [scratch.servers(f"project/{name}/.mcp.json", s=entry("${env:REGION}")) for name in ("a", "b")]
    assert scratch.call("check", "--no-env", "--fix", ".").returncode == 0
    assert all('"${REGION}"' in path.read_text() for path in paths)


@needs_links
def test_a_walk_follows_no_link_out_of_its_folder(scratch):
    outside = scratch.servers("elsewhere/.mcp.json", s=LEAK)
    scratch.servers("project/shared/servers.json", s=LEAK)
    (scratch.project / "linked").symlink_to(outside.parent)
    (scratch.project / "loop").symlink_to(".")
    (scratch.project / ".mcp.json").symlink_to(outside)
    (scratch.project / "shared/.mcp.json").symlink_to("servers.json")
    assert found(scratch, ".") == [("secret-exposed", "claude-code", "shared/.mcp.json")]


def test_a_folder_without_configs_says_so(scratch):
    scratch.write("project/docs/page.txt", "")
    result = scratch.call("check", "docs")
    assert (result.returncode, result.stdout) == (0, "No MCP config was found below docs.\n")


@needs_git
def test_a_committed_file_is_checked_though_its_folder_is_ignored(scratch):
    scratch.write("project/.gitignore", ".cursor/\nnode_modules\n")
    for folder in (".cursor", "node_modules/x/.cursor"):
        scratch.servers(f"project/{folder}/mcp.json", s=LEAK)
    git(scratch, "init")
    assert found(scratch, ".") == []
    git(scratch, "add", "--force", ".cursor/mcp.json")
    assert found(scratch, ".") == [("secret-exposed", "cursor", ".cursor/mcp.json")]


@needs_git
@pytest.mark.parametrize(
    ("config", "text", "ignored"),
    [
        ("home/.gitconfig", "[core]\n\texcludesfile = ~/my ignores\n", True),
        ("home/.gitconfig", '\ufeff[Core] ExcludesFile = "~/my ignores" ; mine\r\n', True),
        ("home/.config/git/config", "[core]\nexcludesFile = ~/my ignores # mine\n", True),
        ("project/.git/config", "[core]\nexcludesFile = ../home/my ignores\n", True),
        ("home/.gitconfig", "[include]\npath = more\n", True),
        ("home/.gitconfig", '[includeIf "gitdir:project/"]\npath = ~/more\n', True),
        ("home/.gitconfig", '[includeIf "gitdir/i:PROJECT/"]\npath = ~/more\n', True),
        ("home/.gitconfig", '[includeIf "gitdir:~/work/"]\npath = ~/more\n', False),
        ("home/.gitconfig", "[include]\npath = more\n[core]\nexcludesFile = ~/none\n", False),
        ("home/.gitconfig", "[user]\nexcludesFile = ~/my ignores\n[core]\n# excludesFile = ~/my ignores\n", False),
    ],
)
def test_the_users_own_ignore_file_is_the_one_that_git_reads(scratch, config, text, ignored):
    path = scratch.servers("project/.mcp.json", s=LEAK)
    scratch.write("home/my ignores", ".mcp.json\n")
    scratch.write("home/more", "[core]\nexcludesFile = ~/my ignores\n")
    git(scratch, "init")
    scratch.write(config, text)
    assert (not git(scratch, "ls-files", "--others", "--exclude-standard")) == ignored
    assert is_ignored(scratch.host(), str(path)) == ignored
    assert ("secret-exposed" not in scratch.call("check").stdout) == ignored


def test_a_git_config_that_includes_itself_ends(scratch):
    scratch.write("project/.git/config", "[include]\n" + "path = config\n" * 10)
    assert not is_ignored(scratch.host(), str(scratch.write("project/.mcp.json", "")))


@needs_git
def test_a_worktree_has_the_exclusions_of_its_main_checkout(scratch):
    git(scratch, "init")
    git(scratch, "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "--allow-empty", "-m", "Start")
    git(scratch, "worktree", "add", "../other")
    scratch.write("project/.git/info/exclude", ".mcp.json\n")
    scratch.servers("other/.mcp.json", s=LEAK)
    scratch.cwd = scratch.root / "other"
    assert git(scratch, "-C", "../other", "status", "--short") == b""
    assert found(scratch) == []


@needs_git
@pytest.mark.parametrize("seed", range(24))
def test_the_walk_lists_what_git_lists(scratch, seed):
    chance = random.Random(seed)
    patterns = "a /a a/ b/c **/c *.json !x.json !a !b/ /x.json c/* !c/y.json a/**/y.json [ab] \\ ! #a".split()
    patterns += "a/** !a/** **/b/ ?.json x.* !*/ * [!a] \\b [a-b]/y.json".split()
    folders = ["/".join(chance.choices("abc", k=chance.randrange(4))) or "." for _ in range(20)]
    every = {str(scratch.write(f"project/{folder}/{chance.choice('xy')}.json", "")) for folder in folders}
    for folder in (".", *folders[:3]):
        scratch.write(f"project/{folder}/.gitignore", "\r\n".join(chance.sample(patterns, 3)))
    git(scratch, "init")
    git(scratch, "add", "--force", min(every))
    listed = git(scratch, "ls-files", "--cached", "--others", "--exclude-standard", "*.json").decode().split()
    expected = {os.path.join(scratch.project, name) for name in listed}
    host = scratch.host()
    assert files_below(
        host, host.cwd, lambda folder, names: [name for name in names if name.endswith(".json")]
    ) == sorted(expected)
    assert {path for path in every if not is_ignored(host, path)} == expected


def test_standard_input_is_judged_as_the_file_that_it_stands_for(scratch):
    on_disk = scratch.servers(s=entry("north"))
    text = json.dumps({"mcpServers": {"s": entry("${env:REGION}")}})
    result = scratch.run("check", "--no-env", "-", "--stdin-filename", ".mcp.json", input=text)
    assert (result.returncode, f".mcp.json:1:{text.index('$') + 1}" in result.stdout) == (1, True)
    assert "<stdin>:1:" in scratch.run("check", "--no-env", "-", "--client", "claude-code", input=text).stdout
    assert scratch.run("check", "--fix", "-", "--stdin-filename", ".mcp.json", input=text).returncode == 2
    assert "north" in on_disk.read_text()


def test_the_library_takes_a_config_as_a_mapping(scratch):
    host = scratch.host({"REGION": "north"})
    config = {"mcpServers": {"s": entry("${env:REGION}")}}
    assert [f.rule for f in mcpenv.check(config, clients="claude-code", host=host)] == ["foreign-placeholder"]
    (server,) = mcpenv.predict("cursor", configs=config, host=host).servers
    assert server.env["REGION"].reveal() == "north"
    (server,) = mcpenv.predict(configs={"mcp_servers": {"s": {"command": "node"}}}, host=host).servers
    assert (server.client, server.status) == ("codex", "starts")
    with pytest.raises(mcpenv.UsageError, match="only tables"):
        mcpenv.check({"mcpServers": {"s": object()}}, host=host)


def test_the_library_lays_files_over_the_disk(scratch):
    scratch.servers("project/a/.mcp.json", s=LEAK)
    host = scratch.host().with_files({"b/.mcp.json": json.dumps({"mcpServers": {"s": LEAK}})})
    assert [f.rule for f in mcpenv.check(".", host=host)] == ["secret-exposed"] * 2
    assert not (scratch.project / "b").exists()


@needs_links
def test_a_walk_follows_no_link_out_that_a_plugin_brings_in(scratch):
    scratch.write("project/.claude-plugin/plugin.json", {"name": "crm"})
    (scratch.project / ".mcp.json").symlink_to(scratch.servers("elsewhere/servers.json", s=LEAK))
    assert found(scratch, ".") == []


def test_a_walk_passes_over_a_workflow_that_it_cannot_read(scratch):
    scratch.write("project/.github/workflows/test.yml", "on: push".encode("utf-16"))
    assert found(scratch, ".") == []


@needs_git
@pytest.mark.parametrize("version", ["2", "4"])
def test_a_worktree_knows_its_committed_files_in_each_format_of_the_index(scratch, version):
    scratch.write("project/.gitignore", ".cursor/\n")
    scratch.servers("project/.cursor/mcp.json", s=LEAK)
    git(scratch, "init")
    git(scratch, "add", "--force", ".")
    git(scratch, "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "--message", "Start")
    git(scratch, "worktree", "add", "../other")
    git(scratch, "-C", "../other", "update-index", "--index-version", version)
    scratch.cwd = scratch.root / "other"
    assert found(scratch, ".") == [("secret-exposed", "cursor", ".cursor/mcp.json")]
