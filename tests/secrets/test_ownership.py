"""A stored value belongs to one entry: no other gets it, and no other loses it."""

import json
import re
import shutil
import subprocess

import pytest

from tests.hiding_places import local, remote, spelled
from tests.scratch import needs_sh
from tests.secrets import setups
from tests.secrets.setups import OTHER, TOKEN, holders, launched, move, recorder, write_config
from tests.secrets.world import OWN_FOLDER, clone, edit, enter, entry_of, gets, received, set_value, stored

THIRD = "Vt6yQ1wE8rU3iO5pA7sD9fG2"

SHAPES = {
    "variable": lambda token: local(env={"API_TOKEN": token}),
    "argument": lambda token: local("--api-key", token),
    "header": lambda token: remote(headers={"Authorization": f"Bearer {token}"}),
}
# Between them, these take every form that a move writes.
WAYS = [
    ("claude-code", "variable", "env-file"),
    ("claude-code", "header", "env-file"),
    ("claude-code", "argument", "keyring"),
    ("codex", "header", "keyring"),
    ("codex", "argument", "env-file"),
    ("vscode", "variable", "env-file"),
    ("cursor", "variable", "env-file"),
    ("opencode", "header", "env-file"),
    ("mistral-vibe", "variable", "env-file"),
]
every_way = pytest.mark.parametrize(("client", "shape", "to"), WAYS)


@pytest.fixture(autouse=True)
def _keychain(scratch):
    with setups.keychain(scratch):
        yield


def project(scratch, folder, client, **entries):
    enter(scratch, folder)
    return write_config(scratch, client, entries, "project")


def as_teammate(scratch, to):
    """Move this project's tokens on another machine."""
    other = scratch.write("teammate/.keep", "").parent
    keychain = scratch.home / "keychain.json"
    own = keychain.read_text() if keychain.exists() else "{}"
    theirs = {"HOME": str(other), "USERPROFILE": str(other), "LOCALAPPDATA": str(other / "AppData" / "Local")}
    assert scratch.call("secrets", "move", "--to", to, "--yes", env=theirs).returncode == 0
    keychain.write_text(own)


@pytest.mark.parametrize("client", ["claude-code", "codex", "vscode"])
@pytest.mark.parametrize("to", ["env-file", "keyring"])
def test_a_users_entry_and_a_projects_of_one_name_are_not_set_together(scratch, client, to):
    write_config(scratch, "claude-code", {"github": SHAPES["variable"](TOKEN)})
    move(scratch, to=to)
    project(scratch, "cloned", client, github=SHAPES["variable"](THIRD))
    as_teammate(scratch, to)
    unclear = set_value(scratch, OTHER, "github", "API_TOKEN")
    assert (unclear.returncode, "--scope project" in unclear.stderr, holders(scratch, OTHER)) == (2, True, set())
    assert set_value(scratch, OTHER, "github", "API_TOKEN", "--scope", "project").returncode == 0
    assert OTHER in gets(scratch, client, "github", "project")
    assert TOKEN in gets(scratch, "claude-code", "github", "user")


def test_a_project_that_names_the_users_file_cannot_have_it_overwritten(scratch):
    config = write_config(scratch, "claude-code", {"github": SHAPES["variable"](TOKEN)})
    move(scratch)
    scratch.servers(other=json.loads(config.read_text())["mcpServers"]["github"])
    assert set_value(scratch, OTHER, "other").returncode == 0
    assert (TOKEN in gets(scratch, "claude-code", "github"), OTHER in gets(scratch, "claude-code", "other")) == (1, 1)


@every_way
def test_two_projects_of_one_name_do_not_share_a_place(scratch, client, shape, to):
    project(scratch, "work/backend", client, db=SHAPES[shape](TOKEN))
    assert move(scratch, to=to).returncode == 0
    project(scratch, "hobby/backend", client, db=SHAPES[shape](THIRD))
    as_teammate(scratch, to)
    assert [len(value["used_by"]) for value in stored(scratch) if value["length"]] == [1]
    name = stored(scratch)[0]["name"]
    assert set_value(scratch, OTHER, "db", name).returncode == 0
    assert OTHER in gets(scratch, client, "db")
    enter(scratch, "work/backend")
    assert TOKEN in gets(scratch, client, "db")


@every_way
@pytest.mark.parametrize("how", ["moved", "cloned"])
def test_equal_tokens_in_two_projects_change_together_only_everywhere(scratch, client, shape, to, how):
    project(scratch, "a/backend", client, db=SHAPES[shape](TOKEN))
    move(scratch, to=to)
    if how == "cloned":
        clone(scratch, "b/backend")
    else:
        project(scratch, "b/backend", client, db=SHAPES[shape](TOKEN))
        move(scratch, to=to)

    def both():
        texts = [enter(scratch, folder) and gets(scratch, client, "db") for folder in ("a/backend", "b/backend")]
        return [next(token for token in (TOKEN, OTHER, THIRD) if token in text) for text in texts]

    assert (set_value(scratch, THIRD, "db", "--everywhere").returncode, both()) == (0, [THIRD, THIRD])
    result = set_value(scratch, OTHER, "db")
    said = scratch.as_posix(result.stdout)
    assert (result.returncode, "a/backend" in said, both()) == (0, True, [THIRD, OTHER]), result.stderr


def test_the_projects_in_one_file_keep_their_own_values(scratch):
    folders = [enter(scratch, name) for name in ("a/api", "b/api")]
    projects = {str(folder): {"mcpServers": {"db": SHAPES["variable"](TOKEN)}} for folder in folders}
    scratch.write("home/.claude.json", {"projects": projects})
    plan = move(scratch).stdout.partition("only while mcpenv is installed")[2]
    assert [f"for {folder}" in plan for folder in folders] == [True, True], plan
    assert set_value(scratch, OTHER, "db").returncode == 0
    assert OTHER in gets(scratch, "claude-code", "db")
    enter(scratch, "a/api")
    assert TOKEN in gets(scratch, "claude-code", "db")
    enter(scratch, "neither")
    assert "run this in one of them" in set_value(scratch, THIRD, "db").stderr


@every_way
@pytest.mark.parametrize("meant", ["crm", "copy"])
def test_a_copied_entry_is_set_alone(scratch, client, shape, to, meant):
    config = write_config(scratch, client, {"crm": SHAPES[shape](TOKEN)})
    move(scratch, to=to)
    setups.copy_entry(config, entry_of(scratch, client, "crm"), "copy")
    result = set_value(scratch, OTHER, meant)
    other = ({"crm", "copy"} - {meant}).pop()
    assert (result.returncode, f'"{other}"' in result.stdout) == (0, True), result.stderr
    assert (OTHER in gets(scratch, client, meant), TOKEN in gets(scratch, client, other)) == (True, True)


def test_a_copy_in_a_file_that_does_not_parse_keeps_its_value(scratch):
    config = write_config(scratch, "claude-desktop", {"crm": SHAPES["variable"](TOKEN)})
    move(scratch)
    copy = scratch.write("home/.cursor/mcp.json", config.read_text() + "}")
    assert set_value(scratch, OTHER, "crm").returncode == 0
    copy.write_text(copy.read_text()[:-1])
    assert TOKEN in gets(scratch, "cursor", "crm")


def test_one_server_in_several_clients_is_set_together_or_by_client(scratch):
    config = project(scratch, "app", "claude-code", db=SHAPES["variable"](TOKEN))
    move(scratch)
    scratch.write("app/mcpenv.toml", 'clients = ["claude-code", "codex"]\n[sync]\nsource = ".mcp.json"')
    assert scratch.call("sync").returncode == 0
    text = config.read_text()
    assert (set_value(scratch, OTHER, "db").returncode, config.read_text(), holders(scratch)) == (0, text, set())
    assert set_value(scratch, THIRD, "db", "--client", "codex").returncode == 0
    assert (OTHER in gets(scratch, "claude-code", "db"), THIRD in gets(scratch, "codex", "db")) == (True, True)
    assert "--client" in set_value(scratch, TOKEN, "db").stderr


def test_two_variables_with_one_value_are_set_apart(scratch):
    write_config(scratch, "codex", {"db": local(env={"READ_TOKEN": TOKEN, "WRITE_TOKEN": TOKEN})})
    move(scratch)
    assert set_value(scratch, OTHER, "db", "WRITE_TOKEN").returncode == 0
    env = received(scratch, entry_of(scratch, "codex", "db"))[1]
    assert (env["READ_TOKEN"], env["WRITE_TOKEN"]) == (TOKEN, OTHER)


@pytest.mark.parametrize(
    ("client", "shape", "to"), [way for way in WAYS if way[0] not in ("vscode", "cursor", "opencode")]
)
def test_a_token_pasted_over_its_mark_wins_and_moves(scratch, client, shape, to):
    config = project(scratch, "app", client, crm=SHAPES[shape](TOKEN))
    move(scratch, to=to)
    moved = config.read_text()
    config.write_text(re.sub(r"\{secret:\w+\}", OTHER, moved))
    assert (OTHER in gets(scratch, client, "crm"), TOKEN in gets(scratch, client, "crm")) == (True, False)
    assert "secret-exposed" in scratch.call("check").stdout
    assert set_value(scratch, THIRD, "crm").returncode == 2
    result = move(scratch, to=to)
    assert (result.returncode, config.read_text()) == (0, moved), result.stdout
    assert (OTHER in gets(scratch, client, "crm"), holders(scratch)) == (True, set())


def test_a_pasted_token_needs_no_store(scratch):
    config = project(scratch, "app", "claude-code", crm=recorder(scratch, env={"API_TOKEN": TOKEN}))
    as_teammate(scratch, "env-file")
    config.write_text(config.read_text().replace("{secret:API_TOKEN}", OTHER))
    assert launched(scratch, entry_of(scratch, "claude-code", "crm"))[1]["API_TOKEN"] == OTHER


@pytest.mark.parametrize(("first", "second"), [("env-file", "keyring"), ("keyring", "env-file")])
def test_a_pasted_token_can_go_to_the_other_store(scratch, first, second):
    config = write_config(scratch, "codex", {"crm": local(env={"API_TOKEN": TOKEN, "API_KEY": THIRD})})
    move(scratch, to=first)
    config.write_text(config.read_text().replace("{secret:API_TOKEN}", OTHER))
    assert move(scratch, to=second).returncode == 0
    env = received(scratch, entry_of(scratch, "codex", "crm"))[1]
    assert (env["API_TOKEN"], env["API_KEY"]) == (OTHER, THIRD)


@pytest.mark.parametrize(("client", "shape", "to"), [WAYS[1], WAYS[3], WAYS[5], WAYS[6]])
def test_a_token_typed_beside_a_helper_or_an_env_file_moves_in_place_of_the_old(scratch, client, shape, to):
    config = write_config(scratch, client, {"crm": SHAPES[shape](TOKEN)})
    move(scratch, to=to)
    server = entry_of(scratch, client, "crm")
    key = server.spelling.env if shape == "variable" else server.spelling.headers
    edit(config, (*server.entry.route, key), spelled(server.spelling, "crm", SHAPES[shape](OTHER))[key])
    result = move(scratch, to=to)
    assert result.returncode == 0, result.stdout
    assert (OTHER in gets(scratch, client, "crm"), config in holders(scratch, OTHER)) == (True, False)


def test_a_token_pasted_into_a_copy_leaves_the_original_its_own(scratch):
    config = write_config(scratch, "codex", {"crm": local(env={"API_TOKEN": TOKEN, "API_KEY": THIRD})})
    move(scratch)
    setups.copy_entry(config, entry_of(scratch, "codex", "crm"), "copy")
    edit(config, ("mcp_servers", "copy", "env", "API_TOKEN"), OTHER)
    assert move(scratch).returncode == 0
    envs = [received(scratch, entry_of(scratch, "codex", name))[1] for name in ("crm", "copy")]
    assert [(env["API_TOKEN"], env["API_KEY"]) for env in envs] == [(TOKEN, THIRD), (OTHER, THIRD)]


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("home/.cursor/mcp.json", json.dumps({"mcpServers": {"crm": local(env={"API_TOKEN": TOKEN})}})),
        ("home/.cursor/mcp.json", json.dumps({"mcpServers": {"other": local(f"--whose=me:{TOKEN}")}})),
        ("home/.config/opencode/opencode.json", f"// was {TOKEN}\n{{}}"),
    ],
)
def test_set_everywhere_names_what_still_has_the_old_token_in_plain_text(scratch, file, text):
    write_config(scratch, "codex", {"crm": SHAPES["variable"](TOKEN)})
    move(scratch)
    scratch.write(file, text)
    result = set_value(scratch, OTHER, "crm", "--everywhere")
    assert (result.returncode, f"~/{file.removeprefix('home/')}:1" in result.stdout) == (1, True), result.stdout
    assert (OTHER in gets(scratch, "codex", "crm"), TOKEN in result.stdout) == (True, False)


@pytest.mark.parametrize(
    ("name", "value", "to"),
    [
        ("PYTHONHOME", "/opt/python", "env-file"),
        ("PYTHONPATH", "SHADOWS", "env-file"),
        ("PYTHONIOENCODING", "none-such", "env-file"),
        ("PYTHONVERBOSE", "1", "env-file"),
        ("PYTHON_KEYRING_BACKEND", "keyring.backends.null.Keyring", "keyring"),
        ("HOME", "SHADOWS", "keyring"),
    ],
)
@needs_sh
def test_a_variable_for_the_server_does_not_act_on_run(scratch, name, value, to):
    value = value.replace("SHADOWS", str(scratch.write("shadows/signal.py", "raise SystemExit(9)").parent))
    entry = local("-c", f'echo "$API_TOKEN ${name}"; env | grep -c ^MCPENV', command="sh")
    write_config(scratch, "claude-desktop", {"crm": entry | {"env": {"API_TOKEN": TOKEN, name: value}}})
    assert move(scratch, to=to).returncode == 0
    server = entry_of(scratch, "claude-desktop", "crm")
    env = {name: value.reveal_known() for name, value in server.env.items()}
    words = [word.reveal() for word in (server.command, *server.args)]
    done = subprocess.run(words, env=env, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == (f"{TOKEN} {value}\n0\n", "")


@pytest.mark.parametrize(("text", "why"), [("{", "damaged"), ("[]", "damaged"), ('{"format": 2}', "upgrade mcpenv")])
def test_a_ledger_that_cannot_be_read_stops_a_change(scratch, text, why):
    config = write_config(scratch, "codex", {"crm": SHAPES["variable"](TOKEN)})
    scratch.write(f"home/{OWN_FOLDER}/ledger.json", text)
    assert (why in move(scratch).stderr, holders(scratch)) == (True, {config})


def test_a_project_that_was_renamed_keeps_its_place(scratch):
    config = project(scratch, "before", "claude-code", db=SHAPES["variable"](TOKEN))
    move(scratch)
    text = config.read_text()
    shutil.move(scratch.cwd, scratch.root / "after")
    config = enter(scratch, "after") / config.name
    assert scratch.call("secrets", "allow", "--yes").returncode == 0
    assert (set_value(scratch, OTHER, "db").returncode, config.read_text(), holders(scratch)) == (0, text, set())


def test_an_entry_that_add_starts_through_run_keeps_pythonhome_from_it(scratch):
    enter(scratch, "project")
    words = "--client", "codex", "--scope", "user", "--env", "PYTHONHOME=/opt/python", "crm", "--", "node", "${HOME}"
    result = scratch.call("add", *words)
    assert result.returncode == 0, result.stdout
    server = entry_of(scratch, "codex", "crm")
    assert ("PYTHONHOME" in server.env, received(scratch, server)[1]["PYTHONHOME"]) == (False, "/opt/python")


def test_a_pythonhome_that_cannot_be_kept_from_run_stops_the_move(scratch):
    scratch.write("home/.claude/settings.json", {"env": {"PYTHONHOME": "/opt/python"}})
    config = write_config(scratch, "claude-code", {"crm": SHAPES["variable"](TOKEN)})
    assert ("would stop mcpenv run" in move(scratch).stdout, holders(scratch)) == (True, {config})
