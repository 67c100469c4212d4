import json
import re
import sys

import pytest
from mcp import StdioServerParameters

from mcpenv import rules
from mcpenv.server.rule_search import search
from tests.scratch import not_on_windows
from tests.server.talk import SECRET, SERVE, answer, call, talk, through_sdk

DOCTOR = [*SERVE, "--doctor"]
ENV = {"DB_URL": SECRET, "UNRELATED": SECRET, "OTEL_KEY": SECRET}


@pytest.fixture
def project(scratch):
    scratch.write("project/.env", f"ORDERS_TOKEN={SECRET}")
    scratch.servers(
        db={"command": "node", "args": ["--token", SECRET], "env": {"URL": "${DB_URL}", "API_KEY": SECRET}},
        box={"command": "docker", "args": ["run", "-i", "-e", "URL", "image"], "env": {"URL": "${DB_URL}"}},
        orders={"type": "http", "url": "https://o.example", "headers": {"Authorization": "Bearer ${ORDERS_TOKEN}"}},
    )
    return scratch


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_the_sdk_gets_the_findings_of_check_and_is_told_whose_environment_it_is(project, mode):
    env = dict.fromkeys(["LOGNAME", "SHELL", "TERM", "USER"], "dummy") | project.env | ENV
    server = StdioServerParameters(command=DOCTOR[0], args=DOCTOR[1:], cwd=project.cwd, env=env)
    _, tools, reply = through_sdk(server, "check_configs", mode)
    assert tools[2:] == ["check_configs", "explain_server", "search_rules", "read_rule", "diagnose_servers"]
    assert "this server's, not the client's" in reply["caveat"]
    ours, theirs = (
        [(found["rule"], found["server"], found["line"]) for found in document["findings"]]
        for document in (reply, project.json("check", env=env))
    )
    assert set(ours) <= set(theirs)
    assert len(ours) + reply["left_out"]["notes"] == len(theirs)
    assert ("unset", "orders") in [found[:2] for found in ours]


def test_without_its_client_it_cannot_tell_whether_a_variable_is_set(project):
    findings = answer(project, DOCTOR, "check_configs", ENV)["findings"]
    (found,) = (found for found in findings if found["variable"] == "ORDERS_TOKEN")
    assert found["severity"] == "note"
    assert found["message"].startswith("cannot tell whether ORDERS_TOKEN is set")
    (server,) = answer(project, DOCTOR, "explain_server", ENV, server="orders", variable="ORDERS_TOKEN")["servers"]
    assert server["variable"]["arrives"] is None
    assert "is not set" not in json.dumps(server)


WITHHOLDING_CLIENT = """
import os, subprocess, sys
sys.exit(subprocess.call(sys.argv[1:], env={name: text for name, text in os.environ.items() if name != "ORDERS_TOKEN"}))
"""


@not_on_windows("Wine does not give another process's command line")
@pytest.mark.parametrize("between", [[], ["sh", "-c", '"$@"; exit', "sh"]])
def test_it_answers_from_the_process_of_the_client_that_withheld_a_variable(project, between):
    client = [sys.executable, project.write("bin/codex", WITHHOLDING_CLIENT), *between, *DOCTOR]
    calls = call("check_configs"), call("explain_server", server="orders", variable="ORDERS_TOKEN")
    replies, log = talk(project, client, *calls, env={"ORDERS_TOKEN": SECRET})
    checked, explained = (reply["result"]["structuredContent"] for reply in replies)
    assert "that of the client which started this server" in checked["caveat"]
    unset = {(found["variable"], found["severity"]) for found in checked["findings"] if found["rule"] == "unset"}
    assert unset == {("DB_URL", "error")}
    assert explained["servers"][0]["variable"]["arrives"] is True
    assert SECRET not in log + json.dumps(replies)


def test_a_client_can_be_chosen(project):
    project.write("home/.codex/config.toml", '[mcp_servers.x]\ncommand = "node"\nenv = { URL = "${DB_URL}" }')
    findings = answer(project, DOCTOR, "check_configs", ENV, client="codex")["findings"]
    assert [(found["client"], found["rule"]) for found in findings] == [("codex", "no-expansion")]


def test_explain_lists_no_inherited_name_but_the_one_asked_about(project):
    calls = (call("explain_server", server=name, client=None) for name in ("db", "box"))
    asking = call("explain_server", server="db", variable="OTEL_KEY")
    replies, _ = talk(project, DOCTOR, *calls, asking, env=ENV)
    (db,), (box,), (asked,) = (reply["result"]["structuredContent"]["servers"] for reply in replies)
    assert db["env"]["URL"] == {"length": 20, "origin": "${DB_URL}, from the doctor server's environment"}
    assert list(box["inside"]["env"]) == ["URL"]
    assert (db["withheld"], list(asked["withheld"]), asked["variable"]["arrives"]) == ({}, ["OTEL_KEY"], False)
    assert "UNRELATED" not in json.dumps(replies)


def test_no_reply_or_log_line_holds_a_value(project):
    calls = [call("check_configs"), call("search_rules", symptom=SECRET), call("explain_server", server=SECRET)]
    for variable in (None, "DB_URL", "ORDERS_TOKEN", SECRET, f"A={SECRET}"):
        calls += (call("explain_server", server=name, variable=variable) for name in ("db", "box", "orders"))
    replies, log = talk(project, DOCTOR, *calls, env=ENV | {"MCP_ECHO_ENV_LOG_LEVEL": "debug"})
    assert sum("structuredContent" in reply["result"] for reply in replies) == 11
    assert SECRET not in log + json.dumps(replies)


def test_a_caller_cannot_name_a_file_or_ask_for_values(project):
    project.write("project/agent.toml", "")
    refusals = [
        (call("check_configs", client="agent.toml"), "client must be one of claude-code, "),
        (call("check_configs", path="agent.toml"), "check_configs takes server (optional), "),
        (call("explain_server", server="db", show_values=True), "explain_server takes server, "),
        (call("explain_server"), "explain_server takes server, "),
        (call("explain_server", server=["db"]), "server must be a string"),
        (call("explain_server", server="order"), "no server is named 'order'; did you mean orders?"),
        (call("read_rule", name="../rule"), "name must be one of config, "),
    ]
    replies, _ = talk(project, DOCTOR, *(message for message, _ in refusals))
    for reply, (_, text) in zip(replies, refusals, strict=True):
        assert reply["result"]["isError"]
        assert reply["result"]["content"][0]["text"].startswith(text)


def test_a_page_that_was_found_can_be_read(scratch):
    best = answer(scratch, DOCTOR, "search_rules", symptom="401")["rules"][0]
    assert "401" in best["symptoms"]
    page = answer(scratch, DOCTOR, "read_rule", name=best["name"])["page"]
    assert page == rules.page(best["name"])
    assert page.startswith(best["summary"])


@pytest.mark.parametrize(
    ("symptom", "rule"),
    [
        ("401 Unauthorized", "unset"),
        ("spawn npx ENOENT", "command-not-found"),
        ("works in the terminal but not in the desktop app", "launcher"),
        ("docker container does not get the variable", "wrapper-drops"),
    ],
)
def test_a_symptom_finds_its_rule_among_the_first(symptom, rule):
    assert rule in [heading.name for heading in search(symptom)[:3]]


@pytest.mark.parametrize(("asked", "symptom"), [("401", "401"), ("I get NO TOOLS!", "no tools")])
def test_a_symptom_with_many_causes_finds_them_all_before_any_other_rule(asked, symptom):
    causes = {name for name in rules.NAMES if re.search(rf"Symptoms:.*\b{symptom}", rules.page(name))}
    assert len(causes) > 3
    assert {heading.name for heading in search(asked)[: len(causes)]} == causes


@pytest.mark.parametrize("symptom", ["", "?!", "xylophone"])
def test_an_unrelated_symptom_finds_nothing(symptom):
    assert search(symptom) == []
