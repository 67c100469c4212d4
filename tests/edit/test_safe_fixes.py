"""`--fix` leaves alone every entry that may work as it stands."""

import json

import pytest

import mcpenv
from tests.edit.configs import Config
from tests.edit.harness import SECRET
from tests.scratch import WINDOWS

URL = "https://example.com/mcp"
HEADER = ["mcp-remote", URL, "--header", "Authorization:${AUTH_HEADER}"]


def written(scratch, client, command, *args, scope="user", **env):
    config = Config(scratch, client, scope)
    config.write(demo=config.spelling.entry("demo", "stdio", {"command": command, "args": list(args), "env": env}))
    return config.path


def is_left(scratch, path, *words, env=None):
    old = path.read_bytes()
    scratch.call("check", "--fix", "--strict", *words, env=env)
    return path.read_bytes() == old


def problems(scratch, **options):
    return [found.rule for found in mcpenv.check(host=scratch.host(**options)) if found.severity != "note"]


@pytest.mark.parametrize(
    "command",
    [
        "${HOME}/OneDrive - Contoso/bin/srv",
        "C:\\Users\\me\\OneDrive - Contoso\\srv.exe",
        "/opt/Tools -old/bin/srv",
        "/opt/Tools -old ones/srv",
        "My Tools/srv",
    ],
)
def test_a_path_with_spaces_is_not_split_where_no_file_can_be_seen(scratch, command):
    assert is_left(scratch, written(scratch, "claude-code", command, scope="project"), "--no-env")


def test_a_spaced_dash_in_a_path_is_no_option(scratch):
    written(scratch, "claude-code", "${HOME}/OneDrive - Contoso/bin/srv", scope="project")
    assert problems(scratch, portable=True) == []


@pytest.mark.parametrize("words", [[], ["--no-env"]])
def test_a_command_line_is_split_where_its_first_word_is_a_program(scratch, words):
    path = written(scratch, "claude-code", "npx -y demo", scope="project")
    assert not is_left(scratch, path, *words)
    assert json.loads(path.read_text())["mcpServers"]["demo"]["command"] == "npx"


@pytest.mark.parametrize(
    "url", ["file://C:/tools/tsx@4.19.2/loader.mjs", "FILE://d:/a@b/c.js", "sqlite://C:/data/me@work/app.db"]
)
def test_a_drive_is_no_user_with_a_password(scratch, url):
    path = written(scratch, "claude-code", "demo-server", "--import", url)
    assert problems(scratch) == []
    assert is_left(scratch, path, "--unsafe-fixes")


@pytest.mark.parametrize("client", ["claude-code", "codex", "vscode"])
@pytest.mark.parametrize(
    "args",
    [
        ["--pytest", "-m smoke"],
        ["--extra", "--color never"],
        ["--", "--port 9222"],
        ["--remote-dir=~/app"],
        ["--remote-dir", "~/app"],
        ["--remote-dir=$HOME/app"],
        ["--name", "${date}.log"],
        ["--query", "'https://example.com'"],
        ["postgres://app:a#b@db/shop"],
        ["--api=https:/example.com"],
        ["--prompt", "Q:\nWhy?"],
    ],
    ids=" ".join,
)
def test_what_a_server_makes_of_its_arguments_is_a_guess(scratch, client, args):
    assert is_left(scratch, written(scratch, client, "npx", "demo", *args))


def test_options_for_another_program_are_no_problem(scratch):
    written(scratch, "claude-code", "npx", "demo", "--pytest", "-m smoke")
    assert problems(scratch) == []


def test_a_tilde_that_no_server_gets_to_see_is_fixed(scratch):
    scratch.write("home/main.js", "")
    path = written(scratch, "claude-code", "node", "~/main.js", "--remote-dir=~/app")
    scratch.call("check", "--fix")
    assert json.loads(path.read_text())["mcpServers"]["demo"]["args"] == ["${HOME}/main.js", "--remote-dir=~/app"]


@pytest.mark.parametrize("client", ["cursor", "vscode", "claude-code", "claude-desktop", "codex"])
@pytest.mark.parametrize(
    "start",
    [
        ["volta", "run", "npx"],
        ["fnm", "exec", "--using=22", "npx"],
        ["with-node" if WINDOWS else "with-node.sh", "npx"],
    ],
    ids=" ".join,
)
def test_a_header_that_the_bridge_fills_is_left_behind_any_program(scratch, client, start):
    program = scratch.write(f"bin/{start[0]}", "#!/bin/sh\n")
    path = written(scratch, client, str(program), *start[1:], *HEADER, AUTH_HEADER=f"Bearer {SECRET}")
    assert problems(scratch) == []
    assert is_left(scratch, path, "--unsafe-fixes")


def test_another_package_is_not_taken_to_fill_its_header(scratch):
    path = written(scratch, "vscode", "npx", "demo", *HEADER[2:], AUTH_HEADER="Bearer abc")
    assert problems(scratch) == ["foreign-placeholder"]
    assert is_left(scratch, path)


@pytest.mark.parametrize("client", ["cursor", "vscode", "opencode"])
def test_a_placeholder_for_a_variable_of_the_entry_is_not_pointed_at_the_client(scratch, client):
    path = written(scratch, client, "npx", "demo", "--region", "${AREA}", AREA="west", BASE="${AREA}.example.com")
    assert is_left(scratch, path, env={"AREA": "east"})


def test_a_form_that_the_client_may_read_is_left(scratch):
    assert is_left(scratch, written(scratch, "cursor", "npx", "demo", TOKEN="${TOKEN}"), env={"TOKEN": "a"})


@pytest.mark.parametrize("name", ["https_proxy", "http_proxy", "no_proxy"])
def test_a_proxy_variable_keeps_its_letter_case(scratch, name):
    path = written(scratch, "claude-code", "npx", "-y", "@upstash/context7-mcp", **{name: "http://proxy:3128"})
    assert problems(scratch) == []
    assert is_left(scratch, path, "--unsafe-fixes")


def test_a_variable_that_may_be_for_docker_itself_is_not_put_into_the_container(scratch):
    assert is_left(scratch, written(scratch, "claude-code", "docker", "run", "-i", "acme/db", VAULT_PROFILE="ci"))


def test_a_credential_that_works_is_not_swapped_for_a_variable(scratch):
    path = written(scratch, "vscode", "npx", "demo", scope="project", API_KEY=SECRET)
    assert is_left(scratch, path, env={"API_KEY": SECRET})


@pytest.mark.parametrize("flag", ["--token", "--api-key", "--password"])
def test_a_credential_that_was_exposed_before_does_not_stop_a_fix(scratch, flag):
    path = written(scratch, "claude-code", "npx", "demo", f"{flag} {SECRET}", scope="project")
    result = scratch.call("check", "--fix")
    assert json.loads(path.read_text())["mcpServers"]["demo"]["args"] == ["demo", flag, SECRET]
    assert "unfixed" not in result.stderr
    assert SECRET not in result.stdout + result.stderr
