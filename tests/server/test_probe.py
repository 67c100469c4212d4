import json
import sys

import pytest

from tests.server.talk import SECRET, SERVE, answer, call, talk


def reporting(*names):
    return [*SERVE, *(f"--report={name}" for name in names)]


def test_it_tells_state_length_and_source_but_no_value(scratch):
    scratch.write("project/.env", f"FILED={SECRET}\nSET=loses")
    env = {"SET": SECRET, "EMPTY": "", "RAW": f"${{RAW:-{SECRET}}}", "PADDED": SECRET + "\r"}
    command = reporting(*env, "FILED", "UNSET", "WORKSPACE_SLUG")
    (reply,), log = talk(scratch, command, call("env_probe"), env=env | {"MCP_ECHO_ENV_LOG_LEVEL": "debug"})
    assert {
        name: tuple(facts.values()) for name, facts in reply["result"]["structuredContent"]["variables"].items()
    } == {
        "SET": ("present", 20, "process"),
        "EMPTY": ("empty", 0, "process"),
        "RAW": ("unexpanded", 28, "process"),
        "PADDED": ("padded", 21, "process"),
        "FILED": ("present", 20, ".env"),
        "UNSET": ("absent", None, None),
        "WORKSPACE_SLUG": ("present", 7, "default"),
    }
    assert SECRET not in log + json.dumps(reply)


def test_a_sentinel_gives_only_whether_it_matches(scratch):
    command = [*SERVE, "--expect", "SAME=a=b", "--expect", "OTHER=a", "--expect", "UNSET="]
    assert answer(scratch, command, "env_probe", {"SAME": "a=b", "OTHER": SECRET}) == {
        "tool": "env_probe",
        "variables": {"SAME": {"matches": True}, "OTHER": {"matches": False}, "UNSET": {"matches": False}},
    }


def test_a_caller_cannot_ask_about_another_name(scratch):
    reply = answer(scratch, SERVE, "env_probe", {"KEY": SECRET}, names=["KEY"], report="KEY")
    assert list(reply["variables"]) == ["PWD", "WORKSPACE_SLUG"]


def test_a_value_that_was_put_where_its_name_belongs_is_masked(scratch):
    assert list(answer(scratch, reporting(SECRET), "env_probe")["variables"]) == ["*" * 20]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux keeps the launch environment in a file")
@pytest.mark.parametrize(
    ("env", "length"), [({}, None), ({"LC_CTYPE": "C"}, 1), ({"LC_CTYPE": "C.UTF-8", "PYTHONUTF8": "1"}, 7)]
)
def test_the_locale_that_python_gives_itself_is_not_reported(scratch, env, length):
    assert answer(scratch, reporting("LC_CTYPE"), "env_probe", env)["variables"]["LC_CTYPE"]["length"] == length


@pytest.mark.parametrize(
    "words", [("--report", f"A={SECRET}"), ("--expect", SECRET), ("--http", SECRET), ("--http", "65536")]
)
def test_a_faulty_option_is_named_without_its_text(scratch, words):
    result = scratch.run("serve", *words)
    assert (result.returncode, result.stdout) == (2, "")
    assert result.stderr.startswith(f"mcpenv: {words[0]} takes")
    assert SECRET not in result.stderr
