"""The list, what stays, `set` and `add --secret`."""

import json
import os
import shutil
import subprocess
import sys
from unittest import mock

import pytest

from tests.hiding_places import local, remote
from tests.scratch import SCRIPTS, WINDOWS, not_on_windows
from tests.secrets import setups
from tests.secrets.setups import OTHER, TOKEN, holders, launched, move, recorder, servers

AWKWARD = f"{OTHER} \"a\" 'b' `c` #d ${{HOME}} {{secret:X}} \\n é\r\nlast"


def listed(scratch, *words):
    return json.loads(scratch.call("secrets", *words, "--format", "json").stdout)["secrets"]


def test_the_list_has_every_entry_and_who_can_read_it(scratch):
    github = local("run", "-i", "-e", "GITHUB_PERSONAL_ACCESS_TOKEN", "ghcr.io/github/github-mcp-server")
    github |= {"command": "docker", "env": {"GITHUB_PERSONAL_ACCESS_TOKEN": TOKEN}}
    other_project = {"/elsewhere": {"mcpServers": {"db": local(f"postgres://app:{OTHER}@db/main")}}}
    scratch.write("home/.claude.json", {"mcpServers": {"github": github}, "projects": other_project}).chmod(0o600)
    scratch.write(
        "home/.codex/config.toml", f'[mcp_servers.off]\ncommand = "node"\nenabled = false\nenv.KEY = "{TOKEN}"'
    )
    scratch.write("project/mcpenv.toml", 'clients = ["claude-code"]')
    found = {one["server"]: one for one in listed(scratch)}
    assert {name: (one["field"], one["same_value"], one["exposure"]) for name, one in found.items()} == {
        "github": ("env.GITHUB_PERSONAL_ACCESS_TOKEN", 1, []),
        "db": ("args.0", None, ["process-list"]),
        "off": ("env.KEY", 1, [] if WINDOWS else ["all-users"]),
    }
    assert (found["github"]["kind"], found["db"]["project"]) == ("a GitHub personal access token", "/elsewhere")
    assert "Secrets: 2 credentials in plain text" in scratch.call().stdout
    assert (scratch.call("secrets").returncode, move(scratch).returncode, listed(scratch)) == (1, 0, [])
    assert "Secrets:" not in scratch.call().stdout


@pytest.mark.parametrize(
    "text",
    [
        *("${API_TOKEN}", "${env:API_TOKEN}", "$API_TOKEN", "${input:token}", "<your token>", "your-api-key-here"),
        *("~/keys/token", "/etc/keys/service account.json", "op://Work/CRM/token", "$(pass show crm)", "MY_TOKEN"),
        *("true", "", "********abcd", "Bearer ${TOKEN}", "{secret:API_TOKEN}", "${USER_NAME}:${PASSWORD}"),
    ],
)
def test_what_only_points_to_a_secret_is_not_listed(scratch, text):
    scratch.servers(s=local("--token", text, env={"API_TOKEN": text}))
    assert listed(scratch) == []


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
@pytest.mark.parametrize("version", ["2", "4"])
def test_a_token_in_a_tracked_file_is_moved_and_must_be_rotated(scratch, version):
    def git(*words):
        subprocess.run(["git", *words], cwd=scratch.project, env=scratch.env, check=True, capture_output=True)

    scratch.env["PATH"] += os.pathsep + str(SCRIPTS)
    config = scratch.servers(crm=recorder(scratch, env={"CRM_TOKEN": TOKEN}))
    config.chmod(0o600)
    scratch.write("project/.mcp-notes", "")
    git("init")
    assert listed(scratch)[0]["exposure"] == ["git-would-track"]
    git("add", ".")
    git("update-index", "--index-version", version)
    assert listed(scratch)[0]["exposure"] == ["git-tracked"]
    assert 'rotate env.CRM_TOKEN of "crm"' in move(scratch).stdout
    entry = json.loads(config.read_text())["mcpServers"]["crm"]
    assert (entry["command"], entry["args"][2][:2]) == ("mcpenv", "~/")

    shutil.rmtree(scratch.home / ".local")  # as on a teammate's machine
    assert scratch.run("secrets", "set", "crm", input=OTHER).returncode == 0
    assert launched(scratch, servers(scratch, "claude-code")["crm"])[1]["CRM_TOKEN"] == OTHER


COMMENTED = {
    "home/.codex/config.toml": f"""\ufeff# env = {{ API_KEY = "{TOKEN}" }}
# args = ["--api-key", "{OTHER}"]
# token: see the wiki, at commit 3f46f2c9a8b7c6d5e4f3a2b1c0d9e8f7a6b5c4d3; API_KEY = "your-key-here"
[mcp_servers.crm]
command = "node"
env.API_KEY = "{TOKEN}"
""",
    "home/.config/opencode/opencode.json": f"""// "headers": {{"Authorization": "Bearer {TOKEN}"}},
/* postgres://app:{OTHER}@db/main
   "API_KEY": "{{env:API_KEY}}", "KEY_FILE": "~/keys/k4t9w2m7.pem" */
{{"mcp": {{"crm": {{"type": "local", "command": ["node", "{{env:SITE}}"], "environment": {{"API_KEY": "{TOKEN}"}}}}}}}}
""",
}


@pytest.mark.parametrize("file", COMMENTED)
def test_a_comment_is_listed_and_loses_only_a_value_that_is_stored(scratch, file):
    scratch.env["SITE"] = "blue"
    config = scratch.write(file, COMMENTED[file])
    outside = [(one["field"], one["line"], one["length"]) for one in listed(scratch) if one["server"] is None]
    assert outside == [("a comment", 1, len(TOKEN)), ("a comment", 2, len(OTHER))]
    result = move(scratch)
    assert (result.returncode, "comment on line 1" in result.stdout, result.stdout.count("Cannot")) == (1, True, 1)
    assert config.read_text("utf-8").startswith(COMMENTED[file].partition("\n")[0].replace(TOKEN, "<moved>"))
    assert (config in holders(scratch), holders(scratch, OTHER)) == (False, {config})


@pytest.mark.parametrize(
    ("file", "content", "field", "cure"),
    [
        ("home/.claude/settings.json", {"env": {"GH_TOKEN": TOKEN, "MAX_TOKENS": "128000"}}, "env.GH_TOKEN", "entries"),
        (
            "project/.vscode/mcp.json",
            {"inputs": [{"id": "a", "password": True, "default": TOKEN}, {"id": "b", "default": "eu-west-1"}]},
            "inputs.0.default",
            "when you are asked",
        ),
    ],
)
def test_a_setting_that_feeds_servers_is_listed_and_stays(scratch, file, content, field, cure):
    config = scratch.write(file, content)
    assert [(one["server"], one["field"]) for one in listed(scratch)] == [(None, field)]
    assert (cure in move(scratch).stdout, holders(scratch)) == (True, {config})


def test_backups_that_keep_a_moved_token_are_named_and_left_alone(scratch):
    config = setups.write_config(scratch, "claude-code", {"crm": local(env={"CRM_TOKEN": TOKEN})})
    backups = {
        scratch.write(f"home/{name}", config.read_text())
        for name in (".claude.json~", ".claude/backups/.claude.json.1")
    }
    scratch.write("home/.claude.json.older", "{}")
    assert "delete ~/.claude.json~ and ~/.claude/backups/.claude.json.1\n" in move(scratch).stdout
    assert backups < holders(scratch)


def test_nothing_is_written_without_consent(scratch):
    config = scratch.servers(crm=local(env={"CRM_TOKEN": TOKEN}))
    assert "pass --yes" in scratch.call("secrets", "move", "--to", "env-file").stderr
    assert "{secret:CRM_TOKEN}" in move(scratch, "--diff").stdout
    assert holders(scratch) == {config}


@pytest.mark.parametrize(
    ("client", "entry", "why"),
    [
        ("claude-code", local(env={"API_TOKEN": f"${{API_TOKEN:-{TOKEN}}}"}), "remove the default"),
        ("claude-code", local(apiKey=TOKEN), "hands it to no server"),
        ("claude-code", remote(f"http://127.0.0.1:9/mcp?api_key={TOKEN}"), "send it in a header"),
        ("claude-code", remote(f"http://127.0.0.1:9/mcp?api_key={TOKEN}"), "write ${STUCK_TOKEN} in its place"),
        ("claude-code", remote(headers={"X-Api-Key": TOKEN}, headersHelper="mine"), "has a header helper already"),
        ("claude-code", remote(headersHelper=f"""echo '{{"X-Api-Key": "{TOKEN}"}}'"""), "as a plain header"),
        ("gemini-cli", local(env={"API_TOKEN": f"{TOKEN}$word"}), "changes it on the way"),
    ],
)
def test_what_cannot_be_moved_stays_and_the_rest_moves(scratch, client, entry, why):
    config = setups.write_config(scratch, client, {"stuck": entry, "free": local(env={"API_TOKEN": OTHER})})
    result = move(scratch)
    assert (result.returncode, why in result.stdout) == (1, True), result.stdout
    assert "1 could not be moved" in result.stdout
    assert (holders(scratch), config in holders(scratch, OTHER)) == ({config}, False)


def test_placeholders_for_a_wrapper_stay_and_a_second_secret_joins_the_first(scratch):
    entry = recorder(scratch, "Authorization:${AUTH}", env={"AUTH": f"Bearer {TOKEN}"})
    config = setups.write_config(scratch, "claude-desktop", {"crm": entry})
    assert move(scratch).returncode == 0
    config.write_text(config.read_text().replace('"AUTH":', f'"API_KEY": "{OTHER}", "AUTH":'))
    assert move(scratch).returncode == 0
    args, env = launched(scratch, servers(scratch, "claude-desktop")["crm"])
    assert (args, env["AUTH"], env["API_KEY"]) == (["Authorization:${AUTH}"], f"Bearer {TOKEN}", OTHER)
    assert config.read_text().count('"run"') == 1


def test_the_keychains_bus_is_passed_on_or_the_entry_stays(scratch):
    scratch.env["DBUS_SESSION_BUS_ADDRESS"] = f"unix:path={scratch.root}/absent,guid=1"
    for client in ("codex", "claude-desktop"):
        setups.write_config(scratch, client, {"crm": local(env={"CRM_TOKEN": TOKEN})})
    with setups.keychain(scratch):
        assert "Claude Desktop cannot pass on DBUS_SESSION_BUS_ADDRESS" in move(scratch, to="keyring").stdout
    assert servers(scratch, "codex")["crm"].entry.value("env_vars") == ["DBUS_SESSION_BUS_ADDRESS"]


@not_on_windows("D-Bus is a part of Linux")
@pytest.mark.parametrize(
    ("bus", "scope", "is_moved"), [("run/bus", "user", True), ("dbus-1x", "user", False), ("run/bus", "project", False)]
)
def test_a_helper_that_inherits_no_bus_is_given_a_lasting_address_or_the_header_stays(scratch, bus, scope, is_moved):
    address = f"unix:path={scratch.root}/{bus}"
    session = {"DBUS_SESSION_BUS_ADDRESS": f"{address},guid=1", "XDG_RUNTIME_DIR": f"{scratch.root}/run"}
    scratch.write("home/.codex/config.toml", f'[projects."{scratch.project}"]\ntrust_level = "trusted"\n')
    config = setups.write_config(scratch, "codex", {"wiki": remote(headers={"X-Api-Key": TOKEN})}, scope)
    with setups.keychain(scratch):
        result = scratch.call("secrets", "move", "--to", "keyring", "--yes", env=session)
    assert (result.returncode == 0, "cannot pass on DBUS" not in result.stdout) == (is_moved, is_moved)
    assert (f" --env=DBUS_SESSION_BUS_ADDRESS={address} " in config.read_text()) == is_moved
    assert setups.sent_headers(scratch, servers(scratch, "codex")["wiki"]) == {"X-Api-Key": TOKEN}


@pytest.mark.parametrize(
    ("client", "to"), [("claude-code", "env-file"), ("codex", "keyring"), ("opencode", "env-file")]
)
def test_a_secret_is_added_and_replaced_without_being_in_a_config(scratch, client, to):
    entry = recorder(scratch, "--key=${CRM_KEY}")
    words = "--client", client, "--scope", "user", "--secret", "CRM_TOKEN", "--secret", "CRM_KEY", "--to", to, "crm"
    with setups.keychain(scratch):
        added = scratch.run("add", *words, "--", entry["command"], *entry["args"], input=f"{TOKEN}\nKk7{TOKEN}\n")
        assert added.returncode == 0, added.stdout + added.stderr
        assert servers(scratch, client)["crm"].file not in map(str, holders(scratch))
        assert "CRM_KEY and CRM_TOKEN" in scratch.call("secrets", "set", "crm").stderr
        replaced = scratch.run("secrets", "set", "crm", "CRM_TOKEN", input=AWKWARD + "\n")
        assert replaced.returncode == 0, replaced.stderr
    args, env = launched(scratch, servers(scratch, client)["crm"])
    assert (args, env["CRM_TOKEN"], "CRM_KEY" in env) == ([f"--key=Kk7{TOKEN}"], AWKWARD, False)
    assert TOKEN not in added.stdout + added.stderr


def test_set_everywhere_and_a_value_that_the_client_would_spoil(scratch):
    setups.write_config(scratch, "vscode", {"crm": local(env={"CRM_TOKEN": TOKEN})})
    setups.write_config(scratch, "codex", {"sales": local(env={"API_KEY": TOKEN})})
    move(scratch)
    assert "nothing was changed" in scratch.run("secrets", "set", "crm", input=AWKWARD).stderr
    assert scratch.run("secrets", "set", "crm", "--everywhere", input=OTHER).returncode == 0
    assert (holders(scratch), len(holders(scratch, OTHER))) == (set(), 2)


@pytest.mark.parametrize(
    ("entry", "unfit", "fit", "why"),
    [
        (local("-c", f"API_KEY='{TOKEN}' node", command="sh"), "it's", 'a "$b"', "a shell script"),
        (local("-c", f'API_KEY="{TOKEN}" node', command="sh"), "a$b", "it's a", "a shell script"),
        (local("-c", f'echo "it\'s"; API_KEY={TOKEN} node', command="sh"), "a b", "a+b/=", "a shell script"),
        (local(f"postgres://app:{TOKEN}@db/main"), "p@ss", "p%40ss&", "percent-encode"),
        (local(f"http://127.0.0.1:9/?api_key={TOKEN}"), "a&b", "a/b@c", "percent-encode"),
        (local(env={"HEADERS": json.dumps({"Authorization": f"Bearer {TOKEN}"})}), 'a"b', 'a\\"b', "JSON"),
        (remote(headers={"X-Api-Key": TOKEN}), "a\nb", "a'\"b", "a line break"),
    ],
)
def test_set_refuses_a_value_that_would_break_the_text_around_it(scratch, entry, unfit, fit, why):
    setups.write_config(scratch, "claude-code", {"crm": entry})
    assert move(scratch).returncode == 0
    with mock.patch("mcpenv.cli.prompting._piped", side_effect=[[unfit], [OTHER + fit]]):
        refused = scratch.call("secrets", "set", "crm")
        assert (refused.returncode, why in refused.stderr, len(holders(scratch))) == (1, True, 1)
        assert (scratch.call("secrets", "set", "crm").returncode, holders(scratch)) == (0, set())


@pytest.mark.parametrize("source", [("--secrets", "stolen.env"), ("--keyring", "KEY=bank/alice")])
def test_set_writes_nowhere_that_only_a_config_names(scratch, source):
    scratch.servers(crm=local("run", *source, "--", "node", "{secret:KEY}", command="mcpenv"))
    with setups.keychain(scratch):
        assert (scratch.run("secrets", "set", "crm", "KEY", input=TOKEN).returncode, holders(scratch)) == (2, set())


def test_a_moved_header_is_shown_in_the_diff_and_follows_its_entry(scratch):
    headers = {"Authorization": f"Bearer {TOKEN}"}
    setups.write_config(scratch, "claude-code", {"wiki": remote(headers=headers)})
    program = "mcpenv.exe" if WINDOWS else "mcpenv"
    assert f"{program} secrets headers --secrets " in move(scratch, "--diff").stdout
    move(scratch)
    converted = scratch.call("convert", "--from", "claude-code", "--to", "codex", "--write")
    assert (converted.returncode, "not carried over" in converted.stdout + converted.stderr) == (0, False)
    assert setups.sent_headers(scratch, servers(scratch, "codex")["wiki"]) == headers
    lossy = scratch.call("convert", "--from", "claude-code", "--to", "cursor")
    assert (lossy.returncode, "headers are not sent" in lossy.stdout + lossy.stderr) == (1, True)


@pytest.mark.parametrize("to", ["env-file", "keyring"])
def test_probe_hides_a_stored_value_that_the_server_prints(scratch, to):
    script = scratch.write("loud.py", "import os, sys; sys.exit(f'{sys.argv[2]} and {os.environ[\"API_KEY\"]}')")
    entry = local(str(script), "--password", "walrus77", command=sys.executable, env={"API_KEY": "heron123"})
    setups.write_config(scratch, "codex", {"crm": entry})
    with setups.keychain(scratch):
        assert move(scratch, to=to).returncode == 0
    output = scratch.run("probe", "--yes").stdout
    assert (" and " in output, "walrus" in output, "heron" in output) == (True, False, False), output


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_the_prompt_does_not_echo(scratch):
    scratch.servers(crm=local(env={"CRM_TOKEN": TOKEN}))
    move(scratch)
    ours, theirs = os.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    words = [SCRIPTS / "mcpenv", "secrets", "set", "crm"]
    with subprocess.Popen(words, cwd=scratch.cwd, env=scratch.env, start_new_session=True, **streams) as process:
        shown = os.read(ours, 4096)
        os.write(ours, f"{OTHER}\n".encode())
    shown += os.read(ours, 4096)
    for end in (ours, theirs):
        os.close(end)
    assert (process.returncode, b"(hidden)" in shown, OTHER.encode() in shown) == (0, True, False)
    assert (holders(scratch), len(holders(scratch, OTHER))) == (set(), 1)


def test_run_refuses_a_newer_format_and_a_missing_value(scratch):
    for text, why in (("2\nKEY=a", "upgrade mcpenv"), ("1\nOTHER=a", "KEY")):
        path = scratch.write("stored.env", f"# mcpenv secrets, format {text}\n")
        result = scratch.run("run", "--secrets", path, "--", "node", "{secret:KEY}")
        assert (result.returncode, why in result.stderr) == (1, True)


@pytest.mark.parametrize(
    ("marker", "cure"),
    [
        ("pipx_metadata.json", "pipx inject mcpenv keyring"),
        ("uv-receipt.toml", "--with keyring"),
        ("pyvenv.cfg", "-m pip install keyring"),
    ],
)
def test_a_missing_keyring_is_cured_as_mcpenv_was_installed(scratch, marker, cure):
    setups.write_config(scratch, "claude-desktop", {"crm": local(env={"API_TOKEN": TOKEN})})
    prefix = scratch.write(f"tool/{marker}", "").parent
    with mock.patch("sys.prefix", str(prefix)), mock.patch.dict(sys.modules, keyring=None):
        assert cure in scratch.call("secrets", "move", "--to", "keyring", "--yes").stderr


def test_check_names_the_move_where_the_client_has_no_placeholder(scratch):
    setups.write_config(scratch, "claude-desktop", {"crm": local(env={"API_TOKEN": TOKEN})})
    command = scratch.call("check", "--strict").stdout.partition("private file with: mcpenv ")[2].splitlines()[0]
    assert scratch.call(*command.split(), "--yes").returncode == 0
    assert "secret-exposed" not in scratch.call("check", "--strict").stdout
