"""What the drift suite observed of Copilot CLI 1.0.102, beyond the recordings."""

import pytest

import mcpenv
from tests.rules.setups import local, remote

USER = "home/.copilot/mcp-config.json"


def predicted(scratch, env=None):
    return mcpenv.predict("copilot-cli", host=scratch.host({"COPILOT_ALLOW_ALL": "true"} | (env or {}))).servers


def test_the_user_file_stands_between_the_launch_folder_and_those_above(scratch):
    for name in ("HEAD", "objects/keep", "refs/keep"):
        scratch.write(f"project/.git/{name}", "")
    scratch.servers("project/app/.mcp.json", a=local("npx near"), c=local("npx near"))
    scratch.servers(USER, a=local("npx user"), b=local("npx user"))
    scratch.servers(b=local("npx above"), c=local("npx above"), d=local("npx above"))
    scratch.cwd = scratch.project / "app"
    used = {server.name: server.args[0].reveal() for server in predicted(scratch) if server.status == "starts"}
    assert used == {"a": "near", "b": "user", "c": "near", "d": "above"}


@pytest.mark.parametrize(("lead", "refused"), [("/", " \t<>`"), ("/?q=", ' \t<>"')])
def test_the_characters_that_fail_a_url(scratch, lead, refused):
    scratch.servers(USER, s=remote(f"https://example.com{lead}${{PART}}"))
    failing = [char for char in ' \t<>`"^|{é' if predicted(scratch, {"PART": f"a{char}b"})[0].status == "fails"]
    assert failing == list(refused)


def test_a_login_in_the_url_goes_before_the_header(scratch):
    scratch.servers(USER, s=remote("https://me:pw@example.com/", headers={"Authorization": "x"}))
    assert predicted(scratch)[0].headers["Authorization"].reveal() == "Basic bWU6cHc=, x"


def test_an_env_value_loses_its_own_padding_once_something_in_it_is_filled(scratch):
    texts = {" a ${V}\n": "a val", "${PADDED} ": " p ", "${U:- d } ": " d ", " ${U} ": " ${U} ", " x ": " x "}
    scratch.servers(USER, s=local("npx", " ${V} ", env={f"K{index}": text for index, text in enumerate(texts)}))
    (server,) = predicted(scratch, {"V": "val", "PADDED": " p "})
    assert [server.env[f"K{index}"].reveal() for index in range(len(texts))] == list(texts.values())
    assert server.args[0].reveal() == " val "
