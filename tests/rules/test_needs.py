"""Needs that mcpenv.toml or a server.json states, and the list that `vars` makes of all needs."""

import json

import pytest

import mcpenv
from tests.rules.setups import TOKEN, URL, local, raised

TOKEN_INPUT = {"name": "NOTES_TOKEN", "isRequired": True, "isSecret": True}
OTHER_INPUTS = [{"name": "NOTES_LEVEL"}, {"name": "NOTES_HOST", "isRequired": True, "default": "a"}]
PACKAGE = {"identifier": "demo-mcp", "environmentVariables": [TOKEN_INPUT, *OTHER_INPUTS]}
IMAGE = {"identifier": "acme/notes:1", "environmentVariables": [{"name": "IMAGE_KEY", "isRequired": True}]}
MANIFESTS = {
    "current": {"packages": [PACKAGE]},
    "from the registry": {"server": {"packages": [PACKAGE]}},
    "one of two packages": {"packages": [IMAGE, PACKAGE]},
    "snake case": {
        "packages": [{"name": "demo-mcp", "environment_variables": [{"name": "NOTES_TOKEN", "is_required": True}]}]
    },
}


def checked(scratch, manifest, entry=None, env=None):
    scratch.servers(s=entry or local())
    scratch.write("project/mcpenv.toml", '[servers.s]\nserver-json = "server.json"\n')
    if manifest is not None:
        scratch.write("project/server.json", manifest)
    return raised(mcpenv.check(clients="claude-code", host=scratch.host(env)))


@pytest.mark.parametrize("manifest", MANIFESTS.values(), ids=MANIFESTS)
def test_only_a_required_variable_without_a_default_is_needed(scratch, manifest):
    assert [(found.rule, found.variable) for found in checked(scratch, manifest)] == [("required", "NOTES_TOKEN")]
    assert checked(scratch, manifest, env={"NOTES_TOKEN": TOKEN}) == []
    assert "empty" in checked(scratch, manifest, env={"NOTES_TOKEN": ""})[0].message


def test_a_required_header(scratch):
    manifest = {"remotes": [{"url": URL, "headers": [{"name": "X-Key", "isRequired": True}]}]}
    entry = {"type": "http", "url": URL}
    assert "needs the header X-Key" in checked(scratch, manifest, entry)[0].message
    assert checked(scratch, manifest, entry | {"headers": {"x-key": "${K}"}}, {"K": TOKEN}) == []


@pytest.mark.parametrize(
    ("manifest", "cause"),
    [(None, "no such file"), ("{", "not valid JSON"), ("[1]", "neither packages"), ({"packages": 3}, "neither")],
)
def test_a_manifest_that_cannot_be_used_is_named(scratch, manifest, cause):
    (finding,) = checked(scratch, manifest)
    assert "server.json" in finding.message
    assert cause in finding.message


def test_members_of_the_wrong_type_state_no_need(scratch):
    assert checked(scratch, {"packages": [7, {"identifier": [], "environmentVariables": [None, {"name": 1}]}]}) == []


@pytest.fixture
def team(scratch):
    scratch.servers(
        db=local(env={"URL": "${DATABASE_URL}", "POOL": "${POOL:-5}"}),
        box=local("docker run -i -e BOX_TOKEN acme/box"),
    )
    scratch.write("project/mcpenv.toml", '[servers.db]\nrequire = ["DB_PASSWORD"]\n')
    return scratch


def test_vars_joins_placeholders_command_lines_and_stated_needs(team):
    found = json.loads(team.call("vars", "--format", "json", env={"BOX_TOKEN": TOKEN}).stdout)["variables"]
    assert {one["name"]: (one["required"], one["set"], one["default"]) for one in found} == {
        "BOX_TOKEN": (True, True, None),
        "DATABASE_URL": (True, False, None),
        "DB_PASSWORD": (True, False, None),
        "POOL": (False, False, "5"),
    }


def test_vars_writes_an_example_for_one_server(team):
    lines = team.call("vars", "db", "--no-env", "--format", "dotenv", env={"DB_PASSWORD": TOKEN}).stdout.splitlines()
    assert [line for line in lines if "=" in line] == ["DATABASE_URL=", "DB_PASSWORD=", "# POOL=5"]
