"""From a failure to a proved fix."""

import json
import os
import tomllib

import pytest

from mcpenv.doctor.bench import Bench
from mcpenv.model.files import Disk
from tests.doctor.support import TOKEN, doctor, in_codex, needs, patient, recorded
from tests.live.support import GOOD, remote
from tests.live.web import serving
from tests.scratch import needs_sh

LISTENS = "import socket; port = socket.create_server(('127.0.0.1', 0))"


def entry_in(config):
    return tomllib.loads(config.read_text())["mcp_servers"]["one"]


def test_a_healthy_server_is_launched_once(scratch):
    in_codex(scratch, one=patient(scratch))
    document = doctor(scratch)
    (server,) = document["servers"]
    assert (server["state"], server["tools"], server["called"], server["tried"]) == ("works", 3, "whoami", [])
    assert (document["findings"], document["status"], len(recorded(scratch, "pid"))) == ([], 0, 1)


def test_what_is_proved_is_what_gets_written(scratch):
    config = in_codex(scratch, one=patient(scratch, needs("ACME_TOKEN")))
    (finding,) = doctor(scratch, env={"ACME_TOKEN": TOKEN})["findings"]
    assert (finding["rule"], finding["basis"]) == ("withheld", "proved")
    assert finding["evidence"] == ["stderr: KeyError: 'ACME_TOKEN'"]
    assert '\n+env_vars = ["ACME_TOKEN"]' in finding["diff"]
    fixing = doctor(scratch, "--fix", env={"ACME_TOKEN": TOKEN})
    assert (fixing["status"], fixing["findings"], len(fixing["fixed"])) == (0, [], 1)
    assert entry_in(config)["env_vars"] == ["ACME_TOKEN"]
    assert doctor(scratch, env={"ACME_TOKEN": TOKEN})["servers"][0]["tried"] == []


def test_an_evident_cure_is_proved_in_four_launches(scratch):
    in_codex(scratch, one=patient(scratch, needs("ACME_TOKEN")))
    (server,) = doctor(scratch, env={"ACME_TOKEN": TOKEN})["servers"]
    assert [one["works"] for one in server["tried"]] == [True, True, False]
    assert len(recorded(scratch, "pid")) == 4


def test_no_dummy_is_guessed_once_a_value_of_the_users_is_seen_to_matter(scratch):
    looks = "[os.environ.get(f'ACME_OPTION_{n}') for n in range(5)]; token = os.environ.get('ACME_TOKEN')"
    in_codex(scratch, one=patient(scratch, f"{looks}; sys.exit(token and 'Error: 401 Unauthorized' or 3)"))
    document = doctor(scratch, env={"ACME_TOKEN": TOKEN})
    assert "--pass ACME_TOKEN" in json.dumps(document["findings"])
    assert "ACME_OPTION" not in json.dumps(document["servers"])


def test_a_failure_that_moves_on_is_followed(scratch):
    config = in_codex(scratch, one=patient(scratch, needs("FIRST_TOKEN"), needs("SECOND_TOKEN")))
    assert doctor(scratch, "--fix", env={"FIRST_TOKEN": TOKEN, "SECOND_TOKEN": TOKEN[::-1]})["status"] == 0
    assert entry_in(config)["env_vars"] == ["FIRST_TOKEN", "SECOND_TOKEN"]


@pytest.mark.parametrize("wanted", [["V_3"], ["V_0", "V_7"], ["V_13", "V_7"]])
def test_bisecting_finds_the_fewest_variables(scratch, wanted):
    config = in_codex(scratch, one=patient(scratch, f"set({wanted}) <= set(os.environ) or sys.exit(3)"))
    doctor(scratch, "--fix", "--no-call", env={f"V_{number}": f"text{number}" for number in range(16)})
    assert sorted(entry_in(config)["env_vars"]) == wanted


def test_a_servers_code_is_not_read_anew_for_each_experiment(scratch, monkeypatch):
    helper = scratch.write("patient/helper.py", "")
    read, paths = Disk.read, []
    monkeypatch.setattr(Disk, "read", lambda disk, path, limit: paths.append(path) or read(disk, path, limit))
    in_codex(scratch, one=patient(scratch, "'V_3' in os.environ or sys.exit(3)", env={"ACME_MODE": "a"}))
    doctor(scratch, "--no-call", env={f"V_{number}": f"text{number}" for number in range(8)})
    assert 0 < paths.count(str(helper)) <= 2 < len(recorded(scratch, "pid"))


def test_a_dummy_proves_the_cause_and_leaves_the_value_to_the_user(scratch):
    config = in_codex(scratch, one=patient(scratch, needs("ACME_TOKEN")))
    before = config.read_text()
    document = doctor(scratch, "--fix")
    (finding,) = document["findings"]
    assert (finding["basis"], finding["variable"], finding["fix"]) == ("proved", "ACME_TOKEN", None)
    assert "a dummy for ACME_TOKEN" in finding["proof"]
    assert (document["status"], document["servers"][0]["state"], config.read_text()) == (1, "fails", before)


def test_an_unsafe_fix_of_checks_is_written_once_it_is_proved(scratch):
    entry = patient(scratch)
    config = in_codex(scratch, one={"command": f"{entry['command']} -S", "args": entry["args"]})
    assert doctor(scratch, "--fix")["servers"][0]["state"] == "works"
    assert entry_in(config)["args"][0] == "-S"


def test_several_servers_of_one_file_are_fixed_together(scratch):
    config = in_codex(scratch, one=patient(scratch, needs("FIRST_TOKEN")), two=patient(scratch, needs("SECOND_TOKEN")))
    assert doctor(scratch, "--fix", env={"FIRST_TOKEN": TOKEN, "SECOND_TOKEN": TOKEN[::-1]})["status"] == 0
    entries = tomllib.loads(config.read_text())["mcp_servers"]
    assert [entry["env_vars"] for entry in entries.values()] == [["FIRST_TOKEN"], ["SECOND_TOKEN"]]


def test_an_ignored_rule_proposes_nothing(scratch):
    config = in_codex(scratch, one=patient(scratch, needs("ACME_TOKEN")))
    document = doctor(scratch, "--fix", "--ignore", "withheld", env={"ACME_TOKEN": TOKEN})
    assert "withheld" not in [finding["rule"] for finding in document["findings"]]
    assert "env_vars" not in entry_in(config)


@pytest.mark.skipif("WINEPREFIX" in os.environ, reason="Wine does not say which process listens on a port")
def test_it_stops_waiting_for_a_server_that_listens_on_a_port(scratch):
    usage = "'--help' in sys.argv and sys.exit('usage: acme [--stdio] [--port N]')"
    config = in_codex(
        scratch, one=patient(scratch, f"{usage}\nif '--stdio' not in sys.argv: {LISTENS}; time.sleep(600)")
    )
    document = doctor(scratch, "--fix", "--timeout", "600")
    assert document["servers"][0]["summary"].startswith("listens on port")
    assert entry_in(config)["args"][-1] == "--stdio"


def test_a_start_past_the_clients_limit_gets_a_longer_one(scratch):
    config = in_codex(scratch, one=patient(scratch, "time.sleep(0.2)", startup_timeout_sec=0.1))
    (finding,) = doctor(scratch, "--fix")["fixed"]
    assert (finding["rule"], finding["basis"]) == ("slow-start", "proved")
    assert entry_in(config)["startup_timeout_sec"] >= 10


def test_a_longer_limit_is_proved_even_once_the_minute_is_over(scratch, monkeypatch):
    monkeypatch.setattr(Bench, "can_search", False)
    in_codex(scratch, one=patient(scratch, "time.sleep(0.2)", startup_timeout_sec=0.1))
    assert [finding["basis"] for finding in doctor(scratch)["findings"]] == ["proved"]


def test_the_limit_may_come_from_the_clients_environment(scratch):
    scratch.servers(one=patient(scratch, "time.sleep(0.2)"))
    (finding,) = doctor(scratch, env={"MCP_TIMEOUT": "100"})["findings"]
    assert (finding["rule"], finding["fix"]) == ("slow-start", None)
    assert "export MCP_TIMEOUT=" in finding["help"]


def test_a_first_download_is_no_fault(scratch):
    in_codex(scratch, one=patient(scratch, "while launch == 1: pass"))
    document = doctor(scratch, "--timeout", "3")
    assert (document["findings"], document["servers"][0]["state"]) == ([], "works")
    assert "first download" in document["servers"][0]["summary"]


@needs_sh
def test_a_hang_is_told_from_a_download(scratch):
    in_codex(scratch, one={"command": "sh", "args": ["-c", 'test "$0" = --help || exec sleep 600']})
    (finding,) = doctor(scratch, "--timeout", "2")["findings"]
    assert "hangs" in finding["message"]


@pytest.mark.parametrize("path", ["/app", "/app/", "/app/sse"])
def test_a_remote_server_is_found_at_a_sibling_path(scratch, path):
    with serving() as web:
        config = scratch.servers(one=remote(f"{web.url}{path}?team=a"))
        assert doctor(scratch, "--fix")["status"] == 0
    assert json.loads(config.read_text())["mcpServers"]["one"]["url"] == f"{web.url}/app/mcp?team=a"


def test_a_server_that_wants_a_login_is_no_failure(scratch):
    with serving() as web:
        scratch.servers(one=remote(f"{web.url}/oauth"))
        document = doctor(scratch)
    assert (document["status"], document["servers"][0]["state"], document["servers"][0]["tried"]) == (0, "not-run", [])


@pytest.mark.parametrize(
    ("at_start", "state"),
    [
        ("os.environ.get('ACME_TOKEN') or sys.exit('ACME_TOKEN is required')", "works"),
        ("sys.exit('Error: 401 Unauthorized')", "not-run"),
        ("import no_such_module", "fails"),
    ],
)
def test_a_prompts_answer_that_we_lack_is_not_held_against_the_server(scratch, at_start, state):
    entry = patient(scratch, at_start, "1 / 0", env={"ACME_TOKEN": "${input:key}"})
    inputs = [{"id": "key", "type": "promptString", "password": True}]
    scratch.write("project/.vscode/mcp.json", {"inputs": inputs, "servers": {"one": entry}})
    document = doctor(scratch)
    assert (document["servers"][0]["state"], bool(document["findings"])) == (state, state == "fails")


def test_fix_proves_the_repair_of_the_entrys_own_placeholder(scratch):
    with serving() as web:
        scratch.servers(one=remote(f"{web.url}/guarded", Authorization="Bearer ${env:MY_TOKEN}"))
        assert doctor(scratch, env={"MY_TOKEN": GOOD})["findings"][0]["basis"] == "observed"
        assert f"Bearer {GOOD}" not in [headers["Authorization"] for _, headers in web.requests]
        document = doctor(scratch, "--fix", env={"MY_TOKEN": GOOD})
    assert (document["status"], document["fixed"][0]["basis"]) == (0, "proved")


def test_an_error_from_a_tool_that_we_chose_is_no_failure_unless_it_is_recognised(scratch):
    in_codex(scratch, one=patient(scratch, at_call="raise Exception('give an id or a name')"))
    assert (doctor(scratch)["status"], doctor(scratch, "--call", "whoami")["status"]) == (0, 1)


def test_a_working_server_silences_a_guess(scratch):
    in_codex(scratch, one=patient(scratch, env={"ACME_URL": '"https://acme.example.com"'}))
    guessed = [finding["rule"] for finding in json.loads(scratch.call("check", "--format", "json").stdout)["findings"]]
    assert guessed == ["stray-quotes"]
    assert json.loads(scratch.call("doctor", "--yes", "--format", "json").stdout)["findings"] == []


def test_a_failure_that_fits_promotes_a_note(scratch):
    with serving() as web:
        scratch.servers(one=remote(f"{web.url}/guarded", Authorization="${MY_TOKEN}"))
        checked = json.loads(scratch.call("check", "--format", "json", env={"MY_TOKEN": GOOD}).stdout)["findings"]
        (finding,) = doctor(scratch, env={"MY_TOKEN": GOOD})["findings"]
    assert ("auth-scheme", "note") in [(found["rule"], found["severity"]) for found in checked]
    assert (finding["rule"], finding["severity"], finding["basis"]) == ("auth-scheme", "error", "proved")
