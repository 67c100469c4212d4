"""Awkward values are moved for every client, and each server is launched and receives the same bytes."""

import random

import pytest

from mcpenv.clients import NAMES, get_client
from tests.hiding_places import remote
from tests.scratch import WINDOWS
from tests.secrets import setups
from tests.secrets.setups import OTHER, TOKEN, holders, launched, move, recorder, servers

AWKWARD = ["'", '"', "`", "#", " # ", "$", "$$", "\n", "\r\n", "\\", "\\n", "é", "秘", "😀", " ", "=", "%", "\t"]


def awkward(rng, client):
    """A `$` comes before punctuation, since some clients take a word after it for a variable."""
    joints = rng.sample(AWKWARD, rng.randint(4, len(AWKWARD)))
    if get_client(client).behaviour.placeholders.all_or_nothing:  # it empties a value with a lone $, so none works
        joints = [joint for joint in joints if "$" not in joint]
    return TOKEN + "".join(f"{joint}-{rng.randrange(100)}" for joint in joints) + rng.choice(["", "\n", " ", "\\"])


def notable(scratch, *words):
    findings = scratch.call("check", *words, "--strict", "--format", "plain").stdout.splitlines()
    return [line for line in findings if "SECRET-EXPOSED" in line or "{secret:" in line]


# The keychain's form is the same command line for all, so it meets one client of each format and way of expanding.
WITH_KEYCHAIN = ["claude-code", "claude-desktop", "codex", "gemini-cli", "goose", "opencode", "vscode"]


@pytest.mark.parametrize(
    ("client", "to"), [*((name, "env-file") for name in NAMES), *((name, "keyring") for name in WITH_KEYCHAIN)]
)
def test_each_server_receives_the_same_bytes(scratch, client, to):
    if WINDOWS and client in ("auggie", "mistral-vibe"):
        pytest.skip("it splits its command line, and this one is quoted for POSIX")
    rng = random.Random(f"{client} {to}")
    in_argument = TOKEN + rng.choice(["#é", "-$", '"x', "=秘"])
    env = {"API_TOKEN": awkward(rng, client), "MODE": "fast"}
    entries = {
        "awkward": recorder(scratch, "--api-key", in_argument, env=env),
        "plain": recorder(scratch, env={"API_TOKEN": OTHER}),
    }
    config = setups.write_config(scratch, client, entries, rng.choice(["user", "user", "project"]))
    selection = setups.selection(scratch, client)
    assert notable(scratch, *selection)
    with setups.keychain(scratch):
        before = {name: launched(scratch, server) for name, server in servers(scratch, client).items()}
        result = move(scratch, *selection, to=to)
    assert result.returncode == 0, result.stdout + result.stderr
    assert config not in holders(scratch) | holders(scratch, OTHER)
    # A token that is exported later must not take the stored one's place.
    scratch.env["API_TOKEN"] = "exported"
    assert {name: launched(scratch, server) for name, server in servers(scratch, client).items()} == before
    assert scratch.call("secrets", *selection).returncode == 0
    assert notable(scratch, *selection) == []


@pytest.mark.parametrize("client", [name for name in NAMES if get_client(name).spelling.url])
def test_a_remote_header_is_moved_or_stays_with_a_cure(scratch, client):
    headers = {"Authorization": f"Bearer {TOKEN}", "X-Api-Key": f"{OTHER}'#\"$"}
    config = setups.write_config(scratch, client, {"wiki": remote(headers=headers)})
    spelling, text = get_client(client).spelling, config.read_text()
    result = move(scratch, *setups.selection(scratch, client))
    if spelling.header_helper or spelling.file:
        assert (result.returncode, config in holders(scratch)) == (0, False), result.stdout
        assert setups.sent_headers(scratch, servers(scratch, client)["wiki"]) == headers
        assert notable(scratch) == []
    else:
        assert (result.returncode, config.read_text(), holders(scratch)) == (1, text, {config})
        cures = ["${input:"] if client == "vscode" else ["export it as WIKI_TOKEN", "mcp-remote"]
        assert any(cure in result.stdout for cure in cures), result.stdout


@pytest.mark.parametrize("scope", ["user", "project"])
@pytest.mark.parametrize("client", [name for name in NAMES if get_client(name).spelling.header_helper])
def test_a_remote_header_is_moved_to_the_keychain(scratch, client, scope):
    headers = {"Authorization": f"Bearer {TOKEN}", "X-Api-Key": f"{OTHER}'#\"$"}
    scratch.write("home/.codex/config.toml", f"[projects.'{scratch.project}']\ntrust_level = 'trusted'\n")
    setups.write_config(scratch, client, {"team-wiki": remote(headers=headers)}, scope)
    with setups.keychain(scratch) as keychain:
        result = move(scratch, to="keyring")
    assert (result.returncode, holders(scratch)) == (0, {keychain}), result.stdout + result.stderr
    assert setups.sent_headers(scratch, servers(scratch, client)["team-wiki"]) == headers
    assert (scratch.call("secrets").returncode, notable(scratch)) == (0, [])
