import base64
import json
import os
import signal
import subprocess
import sys
from urllib.parse import quote

import pytest

from tests.live.support import GOOD, HERE, WRONG, posix, probe, recorded_pids, stdio, survivors, wait_until
from tests.scratch import SCRIPTS, WINDOWS, not_on_windows

REFERENCE = {"API_TOKEN": "${MY_TOKEN}"}


def verdicts(scratch, entries, *words, env=None):
    scratch.servers(**entries)
    return {found["name"]: found for found in scratch.json("probe", "--yes", *words, env=env)["servers"]}


def outcome(result):
    return result["verdict"], result["cause"], result["tools"]


def test_a_password_that_the_server_takes_from_its_connection_string_is_hidden(scratch):
    source = "import os, sys; sys.exit('login failed with ' + os.environ['DSN'].split('=')[-1].rstrip(';'))"
    scratch.servers(db={"command": sys.executable, "args": ["-c", source], "env": {"DSN": "${DSN}"}})
    result = scratch.run("probe", "--yes", env={"DSN": "Server=db;Uid=app;Pwd=tiger7;"})
    assert "login failed with ********" in result.stdout
    assert "tiger7" not in result.stdout + result.stderr


def test_servers_that_work(scratch):
    sdk = {"command": sys.executable, "args": [str(HERE / "sdk_server.py"), "stdio"]}
    entries = {mode: stdio(mode) for mode in ("plain", "stateless", "asks", "no-tools", "resources")}
    patience = ["--timeout", "120"] if WINDOWS else []  # Wine loads the SDK slowly
    found = verdicts(scratch, entries | {"sdk": sdk}, *patience)
    assert {name: outcome(result) for name, result in found.items()} == {
        "plain": ("ok", "listed", 2),
        "stateless": ("ok", "listed", 2),
        "asks": ("ok", "listed", 2),
        "no-tools": ("ok", "no-tools", 0),
        "resources": ("ok", "no-tools", 0),
        "sdk": ("ok", "listed", 1),
    }
    assert (found["plain"]["protocol"], found["stateless"]["protocol"]) == ("2025-06-18", "2026-07-28")


@pytest.mark.parametrize(("mode", "tools"), [("empty-cursor", 2), ("ends-with-empty-cursor", 1)])
def test_an_empty_cursor_is_followed_unless_it_leads_back_to_the_start(scratch, mode, tools):
    assert outcome(probe(scratch, stdio(mode))) == ("ok", "listed", tools)


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on the address space that is kept")
def test_twenty_servers_at_once_fit_in_a_gigabyte_of_address_space(scratch):
    scratch.servers(**{f"s{number}": stdio("rendezvous", "20") for number in range(20)})
    command = ["sh", "-c", 'ulimit -v 1000000 && exec "$0" probe --yes', SCRIPTS / "mcpenv"]
    result = subprocess.run(command, cwd=scratch.cwd, env=scratch.env, capture_output=True, text=True)
    assert (result.returncode, result.stdout.splitlines()[-1]) == (0, "20 servers: 20 ok"), result.stderr


@not_on_windows("Wine adds variables of its own to every process")
@pytest.mark.parametrize("client", ["claude-code", "python-sdk"])
def test_a_server_gets_exactly_what_explain_predicts(scratch, client):
    config = scratch.servers(one=stdio("record", "got.json", "${WORD}", "a b", "", A="${WORD}", B="${UNSET}"))
    words, env = ("--client", client, "--config", config), {"WORD": "x y", "LC_CTYPE": "POSIX", "LC_ALL": "POSIX"}
    env["COVERAGE_RUN"] = "true"  # coverage sets it in a process that it measures
    scratch.run("probe", "--yes", *words, env=env)
    (predicted,) = scratch.json("explain", "--show-values", *words, env=env)["servers"]
    got = json.loads((scratch.project / "got.json").read_text())
    known = {name: value["value"] for name, value in predicted["env"].items() if value["value"] is not None}
    assert known.items() <= got["env"].items()
    # Python and macOS set these two themselves.
    assert got["env"].keys() - {"LC_CTYPE", "__CF_USER_TEXT_ENCODING"} <= predicted["env"].keys()
    assert got["args"] == [argument["value"] for argument in predicted["args"][4:]]
    assert got["cwd"] == predicted["cwd"]["value"]


@posix
def test_programs_that_cannot_be_run(scratch):
    scratch.write("bin/no-interpreter", "#!/nowhere/node\n")
    scratch.write("bin/no-node", "#!/usr/bin/env no-such-node\n")
    found = verdicts(scratch, {name: {"command": name} for name in ("absent", "no-interpreter", "no-node")})
    assert [result["verdict"] for result in found.values()] == ["start"] * 3


def test_a_handshake_error_alone_never_blames_a_setting(scratch):
    entries = {mode: stdio(mode, **REFERENCE) for mode in ("half", "banner", "list-fails")}
    found = verdicts(scratch, entries | {"crash": stdio("crashes", **REFERENCE)})
    assert {name: outcome(result) for name, result in found.items()} == {
        "half": ("handshake", "exit", None),
        "banner": ("handshake", "stray-output", 2),
        "list-fails": ("handshake", "error", None),
        "crash": ("handshake", "exit", None),
    }
    assert found["banner"]["stdout"] == ["Server listening on stdio"]
    assert found["crash"]["stderr"] == ["segment 7 is corrupt"]
    assert "MY_TOKEN" not in found["crash"]["message"]
    assert [finding["rule"] for finding in found["crash"]["findings"]] == ["unset"]


def test_a_setting_is_blamed_where_the_server_shows_it(scratch):
    entries = {
        "named": stdio("complains", **REFERENCE),
        "empty": stdio("exit", "API_TOKEN is required", API_TOKEN="${BLANK}"),
        "no-tools": stdio("no-tools", **REFERENCE),
        "not-in-config": stdio("needs", "DATABASE_URL"),
    }
    found = verdicts(scratch, entries, env={"BLANK": ""})
    assert {name: (result["verdict"], result["variables"]) for name, result in found.items()} == {
        "named": ("setting", ["MY_TOKEN"]),
        "empty": ("setting", ["BLANK"]),
        "no-tools": ("setting", ["MY_TOKEN"]),
        "not-in-config": ("setting", ["DATABASE_URL"]),
    }


def test_a_value_that_arrived_is_not_blamed(scratch):
    entries = {
        "crash": stdio("half", **REFERENCE),
        "refused": stdio("exit", "login: invalid API key", **REFERENCE),
        "optional": stdio("no-tools", FILTER="${FILTER:-}"),
    }
    found = verdicts(scratch, entries, env={"MY_TOKEN": WRONG})
    assert [result["verdict"] for result in found.values()] == ["handshake", "service", "ok"]


def test_a_withheld_variable_gets_help_in_the_clients_syntax(scratch):
    entry = stdio("needs", "DATABASE_URL")
    text = f"[mcp_servers.db]\ncommand = {json.dumps(entry['command'])}\nargs = {json.dumps(entry['args'])}\n"
    scratch.write("home/.codex/config.toml", text)
    (result,) = scratch.json("probe", "--yes", env={"DATABASE_URL": WRONG})["servers"]
    assert (result["client"], result["verdict"]) == ("codex", "setting")
    assert 'env_vars = ["DATABASE_URL"]' in result["help"]


@pytest.mark.parametrize(
    ("env", "verdict", "call"),
    [({}, "setting", "failed"), ({"MY_TOKEN": WRONG}, "service", "failed"), ({"MY_TOKEN": GOOD}, "ok", "succeeded")],
)
def test_a_call_tells_a_missing_setting_from_a_refusal(scratch, env, verdict, call):
    assert probe(scratch, stdio("plain", **REFERENCE), env=env)["verdict"] == "ok"
    result = probe(scratch, stdio("plain", **REFERENCE), "--call", "whoami", env=env)
    assert (result["verdict"], result["call"]) == (verdict, call)


@pytest.mark.parametrize(
    ("words", "status", "said"),
    [
        (["--call", "absent"], 2, "lists a tool named 'absent'"),
        (["--call", "absent"], 2, '"one" has 1 tool that can be called without arguments, such as whoami'),
        (["--call", "who"], 2, '"one" has whoami'),
        (["--call", "serch"], 2, '"one" has search'),
        (["--call", "search"], 2, "needs more input"),
        (["--call", "search"], 2, '"one" requires query'),
        (["--call", "search", "--require", "ABSENT"], 1, '"one" requires query'),
        (["--call", "absent", "--require", "ABSENT"], 1, "lists a tool named 'absent'"),
        (["--call", "search", "--arguments", '{"query": "x"}'], 0, ""),
        (["--call", "search", "--arguments", "[1]"], 2, "takes a JSON object"),
        (["--timeout", "nan"], 2, "--timeout takes"),
        (["--require", f"API_TOKEN={GOOD}"], 2, "takes a variable's name"),
        (["ome"], 2, "did you mean one?"),
    ],
)
def test_wrong_usage_is_named(scratch, words, status, said):
    scratch.servers(one=stdio("plain", API_TOKEN="${MY_TOKEN}"))
    result = scratch.call("probe", "--yes", *words, env={"MY_TOKEN": GOOD})
    assert result.returncode == status
    assert said in result.stderr
    assert GOOD not in result.stderr


def test_a_required_variable_must_arrive(scratch):
    entries = {"set": stdio("plain", KEY="x"), "unset": stdio("plain"), "unexpanded": stdio("plain", KEY="${NOPE}")}
    found = verdicts(scratch, entries, "--require", "KEY")
    assert [result["verdict"] for result in found.values()] == ["ok", "setting", "setting"]


def test_servers_run_side_by_side(scratch):
    # None of them answers until all have started.
    found = verdicts(scratch, {f"s{number}": stdio("rendezvous", "6") for number in range(6)})
    assert [result["verdict"] for result in found.values()] == ["ok"] * 6


@pytest.mark.parametrize("form", ["text", "json"])
def test_a_server_that_prints_its_secret_does_not_get_it_into_our_output(scratch, form):
    secret = 'kqzwv"xjy/ptr mnbhgf&dsa'
    scratch.servers(one=stdio("leak", **REFERENCE))
    result = scratch.run("probe", "--yes", "--call", "whoami", "--format", form, env={"MY_TOKEN": secret})
    output = result.stdout + result.stderr
    assert output.count("raw ******** json") == 3
    for leak in ("kqzwv", "mnbhgf", quote(secret), base64.b64encode(f"user:{secret}".encode()).decode()[8:20]):
        assert leak not in output


@posix
def test_hostile_servers_end_in_a_verdict_and_leave_nothing(scratch):
    modes = ("hang", "stubborn", "flood-stdout", "flood-stderr", "flood-line", "flood-notes", "flood-requests")
    found = verdicts(scratch, {mode: stdio(mode) for mode in modes}, "--timeout", "2")
    assert [result["verdict"] for result in found.values()] == ["handshake"] * len(modes)
    assert found["hang"]["cause"] == "timeout"
    assert len(json.dumps(found)) < 20_000
    assert survivors(recorded_pids(scratch)) == []


@posix
def test_the_children_of_a_healthy_server_are_ended_too(scratch):
    assert probe(scratch, stdio("forks"))["verdict"] == "ok"
    assert len(recorded_pids(scratch)) >= 3
    assert survivors(recorded_pids(scratch)) == []


@posix
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGQUIT", "SIGHUP", "SIGUSR1"])
def test_an_interrupt_leaves_nothing(scratch, name):
    scratch.servers(one=stdio("stubborn"))
    command = [SCRIPTS / "mcpenv", "probe", "--yes", "--timeout", "100"]

    def heed():
        signal.signal(getattr(signal, name), signal.SIG_DFL)

    with subprocess.Popen(command, cwd=scratch.cwd, env=scratch.env, stderr=subprocess.PIPE, preexec_fn=heed) as tool:
        wait_until((scratch.project / "ready").exists)
        tool.send_signal(getattr(signal, name))
        assert tool.wait(60) == 130
        assert tool.stderr.read() == b""
    assert survivors(recorded_pids(scratch)) == []


def test_nothing_runs_without_a_terminal_or_yes(scratch):
    scratch.servers(one=stdio("plain", **REFERENCE))
    result = scratch.run("probe", "--format", "json", input="y\n", env={"MY_TOKEN": GOOD})
    assert outcome(json.loads(result.stdout)["servers"][0]) == ("skipped", "consent", None)
    assert recorded_pids(scratch) == []
    assert "API_TOKEN (13 chars): ${MY_TOKEN}, from this shell" in result.stderr
    assert "--yes" in result.stderr
    assert result.returncode == 2


@posix
@pytest.mark.parametrize(("answer", "verdict"), [(b"y\n", "ok"), (b"\n", "skipped"), (b"\x04", "skipped")])
def test_a_terminal_is_asked_first(scratch, answer, verdict):
    scratch.servers(one=stdio("plain"))
    ours, theirs = os.openpty()
    command = [SCRIPTS / "mcpenv", "probe", "--format", "json"]
    options = {"stdin": theirs, "stderr": theirs, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=scratch.cwd, env=scratch.env, **options) as tool:
        os.close(theirs)
        shown = b""
        while b"[y/N]" not in shown:
            shown += os.read(ours, 4096)
        assert b"stdio_server.py plain" in shown
        assert recorded_pids(scratch) == []
        os.write(ours, answer)
        assert json.load(tool.stdout)["servers"][0]["verdict"] == verdict
    os.close(ours)


def test_a_disabled_server_is_skipped_and_a_broken_file_is_reported(scratch):
    scratch.write("home/.codex/config.toml", '[mcp_servers.off]\ncommand = "probe"\nenabled = false\n')
    scratch.write("project/.mcp.json", "{")
    result = scratch.run("probe", "--yes", "--format", "json")
    document = json.loads(result.stdout)
    assert [outcome(found) for found in document["servers"]] == [("skipped", "disabled", None)]
    assert [error["file"] for error in document["errors"]] == [".mcp.json"]
    assert result.returncode == 1


def test_a_call_is_suggested_only_where_none_was_asked_for(scratch):
    scratch.servers(one=stdio("plain", API_TOKEN="${MY_TOKEN}"))
    assert "try --call" in scratch.call("probe", "--yes").stdout
    assert "try --call" not in scratch.call("probe", "--yes", "--call", "absent").stdout
