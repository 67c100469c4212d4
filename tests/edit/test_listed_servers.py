"""`add` and `convert` for clients that keep their servers in a list, or read words as a shell does."""

import json
import tomllib

import pytest

from tests.edit.configs import Config

OLD = '[[mcp_servers]]  # mine\nname = "a"\ntransport = "stdio"\ncommand = "old"\ndisabled = true\n'
FILES = {
    "none": "",
    "settings": 'theme = "dark"\n\n[tools.bash]\npermission = "ask"\n',
    "empty": "mcp_servers = []\n",
    "inline": 'mcp_servers = [{ name = "a", transport = "stdio", command = "old" }]\n',
    "tables": OLD + '\n[mcp_servers.env]\nK = "v"\n\n[tools.bash]\npermission = "ask"\n',
}


@pytest.mark.parametrize("kind", FILES)
def test_servers_are_added_and_replaced_by_name_and_the_rest_stays(scratch, kind):
    path = scratch.write("home/.vibe/config.toml", FILES[kind])
    scratch.servers(**{name: {"command": "npx", "args": [name]} for name in "abc"})
    result = scratch.call(
        "convert", "--from", "claude-code", "--to", "mistral-vibe", "--scope", "user", "--write", "--replace"
    )
    assert result.returncode == 0, result.stdout + result.stderr

    old, new = tomllib.loads(FILES[kind]), tomllib.loads(path.read_text())
    assert [(entry["name"], entry["args"]) for entry in new.pop("mcp_servers")] == [(name, [name]) for name in "abc"]
    assert new == {key: value for key, value in old.items() if key != "mcp_servers"}
    assert ("# mine" in path.read_text()) == ("# mine" in FILES[kind])


@pytest.mark.parametrize(
    ("client", "entry", "args"),
    [
        ("mistral-vibe", {"command": "npx -y 'a b'", "args": ["c d"]}, ["-y", "a b", "c d"]),
        ("auggie", {"command": "npx -y", "args": ["'a&b'", "'--dir=${PLACE}'"]}, ["-y", "a&b", "--dir=${PLACE}"]),
    ],
)
def test_words_for_a_shell_are_converted_as_they_arrive(scratch, client, entry, args):
    source = Config(scratch, client)
    source.write(s=source.spelling.entry("s", "stdio", entry))
    scratch.env["PLACE"] = "here"
    scratch.call("convert", "--from", client, "--to", "claude-code", "--scope", "project", "--write")
    assert json.loads((scratch.cwd / ".mcp.json").read_text())["mcpServers"]["s"] == {"command": "npx", "args": args}


def test_a_placeholder_for_cmd_survives_a_line_that_a_shell_splits(scratch):
    entry = {"command": "cmd", "args": ["/c", "demo-server %SITE%"], "env": {"SITE": "blue"}}
    words = "--config", scratch.servers("home/.augment/settings.json", s=entry), "--platform", "windows"
    result = scratch.call("convert", "--from", "auggie", "--to", "claude-code", *words)
    assert (result.returncode, "%SITE%" in result.stdout) == (0, True), result.stdout + result.stderr
