"""`check` as a whole: what it finds from where, what it counts, and its text."""

import json
import os
import re
import subprocess

import pytest

from tests.scratch import SCRIPTS

UNSET = {"type": "http", "url": "https://a.example.com/mcp", "headers": {"Authorization": "Bearer ${A_TOKEN}"}}
CLEAN = {"command": "npx", "args": ["a-mcp"]}
OPTIONAL = {"command": "npx", "env": {"MODE": "${MODE:-}"}}


def found(result):
    return [(f["rule"], f["client"]) for f in json.loads(result.stdout)["findings"] if f["severity"] != "note"]


def test_a_bare_mcpenv_checks(scratch):
    scratch.servers(orders=UNSET)
    result = scratch.run()
    assert (result.returncode, result.stderr) == (1, "")
    assert result.stdout == scratch.run("check").stdout
    assert result.stdout.startswith("error[unset]: A_TOKEN is not set")


def test_the_json_of_a_finding(scratch):
    scratch.servers(orders=UNSET)
    document = scratch.json("check")
    [finding] = [finding for finding in document["findings"] if finding["rule"] == "unset"]
    expected = {"severity": "error", "client": "claude-code", "server": "orders", "field": "headers.Authorization"}
    expected |= {"variable": "A_TOKEN", "file": ".mcp.json", "line": 7, "column": 34}
    assert document["schema"] == 1
    assert {key: finding[key] for key in expected} == expected
    assert "restart" in finding["help"]


def test_notes_are_shown_and_counted_only_on_request(scratch):
    scratch.servers(a=OPTIONAL)
    lenient, strict = scratch.call("check"), scratch.call("check", "--strict")
    assert (lenient.returncode, strict.returncode) == (0, 1)
    assert "note[empty]" in strict.stdout
    assert "note[empty]" not in lenient.stdout
    assert "empty" in [finding["rule"] for finding in scratch.json("check")["findings"]]


def test_pending_approval_never_counts(scratch):
    scratch.servers(a=CLEAN)
    result = scratch.call("check", "--strict")
    assert result.returncode == 0
    assert "note[approval]" in result.stdout


def test_no_config_is_no_error_and_says_where_we_looked(scratch):
    result = scratch.call("check")
    assert result.returncode == 0
    assert all(name in result.stdout for name in (".mcp.json", ".claude.json", "config.toml"))
    assert scratch.json("check")["findings"] == []


def test_findings_are_reported_by_client(scratch):
    scratch.servers(orders=UNSET)
    scratch.write("home/.codex/config.toml", '[mcp_servers.a]\ncommand = "npx"\nenv = { A = "${A}" }\n')
    scratch.servers("home/.gemini/settings.json", a=CLEAN)
    lines = scratch.call("check").stdout.splitlines()
    assert [line for line in lines if line.startswith("==")] == ["== Claude Code ==", "== Codex =="]
    assert any(re.match(r"Gemini CLI +1 server: \w+ +ok ", line) for line in lines)


def test_one_fault_that_two_clients_meet_is_one_finding_in_the_text(scratch):
    scratch.servers(orders=UNSET)
    both = ("check", "--client", "claude-code", "--client", "copilot-cli")
    text = scratch.call(*both).stdout
    assert text.count("error[") == 1
    assert "= clients: Claude Code and Copilot CLI" in text
    assert "Found 1 problem." in text
    assert found(scratch.call(*both, "--format", "json")) == [("unset", "claude-code"), ("unset", "copilot-cli")]


def test_where_clients_differ_over_one_fault_each_is_heard(scratch):
    scratch.servers("project/servers.json", orders=UNSET)
    text = scratch.call("check", "servers.json", "--client", "claude-code", "--client", "gemini-cli").stdout
    assert "Claude Code sends the text ${A_TOKEN}" in text
    assert "= also: A_TOKEN is not set, so Gemini CLI sends" in text


def test_supposed_variables(scratch):
    scratch.servers(orders=UNSET)
    scratch.write("project/dev.env", "A_TOKEN=k4t9w2m7q1\n")
    assert scratch.call("check", "--env", "A_TOKEN=k4t9w2m7q1").returncode == 0
    assert scratch.call("check", "--env-file", "dev.env").returncode == 0
    assert scratch.call("check", "--env-file", "dev.env", "--env", "A_TOKEN=").returncode == 1


def test_a_dotenv_beside_a_named_config_is_pointed_out(scratch):
    scratch.servers("project/app/.mcp.json", orders=UNSET)
    scratch.write("project/app/.env", "A_TOKEN=k4t9w2m7q1\n")
    assert "note: app/.env:1 defines it" in scratch.call("check", "app/.mcp.json").stdout


def test_no_env_keeps_only_what_is_wrong_for_everyone(scratch):
    guarded = UNSET | {"headers": {"Authorization": "Bearer ${NPM_TOKEN}"}}
    scratch.servers(orders=UNSET, registry=guarded, local={"command": "not-installed-here"})
    scratch.write("home/.claude.json", "{")
    assert found(scratch.call("check", "--no-env", "--format", "json")) == [("guarded", "claude-code")]


def test_ignore(scratch):
    scratch.servers(orders=UNSET)
    assert scratch.call("check", "--ignore", "unset").returncode == 0
    assert scratch.call("check", "--ignore", "space, unset").returncode == 0
    wrong = scratch.call("check", "--ignore", "unsett")
    assert (wrong.returncode, wrong.stderr) == (2, "mcpenv: unknown rule 'unsett'; did you mean unset?\n")


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["check", "--client", "claude"], "claude-code"),
        (["check", "--format", "xml"], "invalid choice"),
        (["check", "--env", "A_TOKEN"], "NAME=VALUE"),
        (["check", "--env-file", "absent.env"], "no such file"),
        (["check", "--diff", "--format", "json"], "--diff"),
        (["chek"], "did you mean check?"),
    ],
)
def test_wrong_usage(scratch, words, said):
    result = scratch.call(*words)
    assert (result.returncode, result.stdout) == (2, "")
    assert said in result.stderr


def test_colour_is_for_terminals_and_no_color_wins(scratch):
    scratch.servers(orders=UNSET)
    assert "\x1b[" not in scratch.call("check").stdout
    assert "\x1b[1;31merror[unset]" in scratch.call("check", env={"FORCE_COLOR": "1"}).stdout
    assert "\x1b[" not in scratch.call("check", env={"FORCE_COLOR": "1", "NO_COLOR": "1"}).stdout


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_a_terminal_gets_colour(scratch):
    import pty

    scratch.servers(orders=UNSET)
    ours, theirs = pty.openpty()
    with open(ours, "rb", buffering=0) as screen, open(theirs, "wb") as terminal:
        subprocess.run([SCRIPTS / "mcpenv"], cwd=scratch.cwd, env=scratch.env, stdout=terminal, timeout=60)
        assert screen.read(100).startswith(b"\x1b[1;31merror[unset]")


@pytest.mark.parametrize("lead", ["", "\t\t", '"名前": "x", ', '"padding": "' + "/a" * 300 + '", '])
def test_the_underline_stands_below_the_placeholder(scratch, lead):
    text = '{"mcpServers": {"a": {' + lead + '"command": "npx", "env": {"K": "${ABSENT}"}}}}'
    scratch.write("project/.mcp.json", text)
    source, underline = scratch.call("check").stdout.splitlines()[3:5]
    cells = source.replace("名前", "....")
    assert cells[underline.index("^") : len(underline)] == "${ABSENT}"
    assert len(source) < 160


BAD_FILES = {
    "empty": (b"", "empty"),
    "binary": (b"\x7fELF\x00\x01\xff", "not UTF-8"),
    "utf-16": ('{"mcpServers": {}}'.encode("utf-16"), "UTF-16"),
    "cut off": (b'{"mcpServers": {"a": {"command": "np', "JSON"),
    "a list": (b"[1, 2]", "top level"),
    "servers are a string": (b'{"mcpServers": "none"}', "mcpServers"),
}


@pytest.mark.parametrize(("content", "cause"), BAD_FILES.values(), ids=BAD_FILES)
def test_a_bad_file_gets_one_message_and_the_others_are_still_checked(scratch, content, cause):
    scratch.write("project/bad/.mcp.json", content)
    assert_one_message(scratch, cause)


def test_a_missing_file(scratch):
    assert_one_message(scratch, "no such file")


def test_a_folder_in_a_files_place(scratch):
    (scratch.project / "bad/.mcp.json").mkdir(parents=True)
    assert_one_message(scratch, "folder")


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX permissions")
def test_a_file_without_read_permission(scratch):
    scratch.servers(a=CLEAN).chmod(0)
    without_roots_rights = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] * (os.geteuid() == 0)
    words = [*without_roots_rights, SCRIPTS / "mcpenv", "check", "--format", "plain"]
    result = subprocess.run(words, cwd=scratch.cwd, env=scratch.env, capture_output=True, text=True, timeout=60)
    assert result.returncode == 1
    assert result.stdout.startswith("CONFIG  .mcp.json: cannot be read: permission denied")


def assert_one_message(scratch, cause):
    scratch.servers(orders=UNSET)
    result = scratch.call("check", "bad/.mcp.json", ".mcp.json", "--format", "json")
    raised = {f["file"]: f for f in json.loads(result.stdout)["findings"] if f["severity"] != "note"}
    assert (result.returncode, result.stderr) == (1, "")
    assert sorted(rule for rule, _ in found(result)) == ["config", "unset"]
    assert cause in raised["bad/.mcp.json"]["message"]
    for format in ("text", "plain", "github", "sarif"):
        assert "bad/.mcp.json" in scratch.call("check", "bad/.mcp.json", "--format", format).stdout


def test_in_the_home_folder_paths_keep_their_tilde(scratch):
    scratch.servers("home/.cursor/mcp.json", s={"command": "absent"})
    scratch.cwd = scratch.home
    assert "--> ~/.cursor/mcp.json:" in scratch.call("check").stdout
    assert scratch.json("check")["findings"][0]["file"] == ".cursor/mcp.json"


@pytest.mark.parametrize(("title", "name"), [("Claude Desktop", "claude-desktop"), ("VS Code", "vscode")])
def test_a_clients_title_is_answered_with_its_name(scratch, title, name):
    assert scratch.call("check", "--client", title).stderr == f"mcpenv: unknown client '{title}'; write {name}\n"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("CONFIG.TOML", '[mcp_servers.db]\ncommand = "absent"\n'),
        ("Config.Toml", '[mcp_servers.db]\ncommand = "absent"\n'),
        ("CONFIG.YML", "extensions:\n  db: {name: db, type: stdio, enabled: true, cmd: absent, args: []}\n"),
        ("config.YAML", "extensions:\n  db: {name: db, type: stdio, enabled: true, cmd: absent, args: []}\n"),
    ],
)
def test_an_ending_in_capitals_gives_the_format(scratch, name, text):
    assert "error[command-not-found]" in scratch.call("check", scratch.write(f"project/{name}", text)).stdout


@pytest.mark.parametrize(
    "start",
    ["X-Api-Key ", "x-tenant ", "Authorization Basic ", "API_KEY\t", "Api Key ", "token ", " X-Token  ", "X-Org:"],
)
def test_a_value_that_follows_a_name_after_a_space_is_not_printed(scratch, start):
    pasted = {f"{start}opensesame": ""}
    scratch.servers(
        **{"Secret Manager": {"command": "node", "env": pasted}},
        wiki={"type": "http", "url": "https://example.com/mcp", "headers": pasted},
    )
    commands = ["check --strict", "check --format json", "explain", "vars", "convert --from claude-code --to cursor"]
    output = "".join(scratch.call(*words.split()).stdout for words in commands)
    assert "opensesame" not in output.lower() and "Secret Manager" in output


def test_a_healthy_run_is_three_lines_that_name_the_servers(scratch):
    scratch.servers("home/.claude.json", db={"command": "demo-server"}, notes={"command": "probe"})
    assert scratch.call("--client", "claude-code").stdout.splitlines() == [
        "Claude Code  2 servers: db and notes  ok  ~/.claude.json",
        "Environment: this shell.",
        "No problems. --strict shows 1 note. To try the servers, run mcpenv doctor.",
    ]
