import json
import signal
import socket

import pytest

from tests.scratch import Scratch
from tests.server.talk import SECRET, call, listening, posix, post, through_sdk


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    scratch = Scratch(tmp_path_factory.mktemp("http"))
    options = "--report", "OWN", "--report", "X-Api-Key", "--expect", "X-Sentinel=hello"
    with listening(scratch, *options, env={"OWN": SECRET}) as (_, url):
        yield url


def probed(url, headers):
    response, body = post(url, call("env_probe"), headers)
    assert response.status == 200
    assert SECRET not in body
    return json.loads(body)["result"]["structuredContent"]


@pytest.mark.parametrize(("mode", "version"), [("legacy", "2025-11-25"), ("auto", "2026-07-28")])
def test_the_sdk_drives_it_in_both_eras(url, mode, version):
    agreed, tools, reply = through_sdk(url, "env_probe", mode)
    assert (agreed, tools) == (version, ["env_echo", "env_probe"])
    assert reply["variables"] == {"OWN": {"state": "present", "length": 20, "source": "process"}}
    assert reply["headers"]["authorization"]["state"] == reply["headers"]["x-api-key"]["state"] == "absent"


@pytest.mark.parametrize(
    ("header", "state"),
    [
        (f"Bearer {SECRET}", "present"),
        (f"bearer  {SECRET}", "padded"),
        ("Bearer ", "empty"),
        ("Bearer ${TOKEN}", "unexpanded"),
        (SECRET, "present"),
        ("", "empty"),
    ],
)
def test_a_header_is_judged_by_what_follows_its_scheme(url, header, state):
    facts = probed(url, {"Authorization": header})["headers"]["authorization"]
    assert (facts["state"], facts["length"]) == (state, len(header.strip()))


def test_listed_and_unlisted_headers(url):
    headers = probed(url, {"x-sentinel": "hello", "X-Other": "{env:A}", SECRET: "1"})["headers"]
    assert headers["x-sentinel"] == {"matches": True}
    assert headers["x-other"] == {"state": "unexpanded", "length": 7, "source": "request"}
    assert SECRET.lower() not in headers


@pytest.mark.parametrize(
    ("body", "headers", "status", "text"),
    [
        (call("env_echo"), {"Origin": "http://other.example"}, 403, "Origin"),
        (call("env_echo"), {"Host": "other.example"}, 421, "Host"),
        (call("nothing"), {}, 200, "unknown tool"),
        ("{", {}, 400, "-32700"),
        ("", {"Content-Length": str(5 << 20)}, 413, "too large"),
    ],
)
def test_bad_requests_are_refused(url, body, headers, status, text):
    response, reply = post(url, body, headers)
    assert response.status == status
    assert text in reply


def test_a_port_in_use_gets_one_message(scratch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = scratch.run("serve", "--http", port)
    assert result.returncode == 1
    (line,) = result.stderr.splitlines()
    assert line.startswith(f"mcpenv: cannot listen on port {port}: ")


@posix
def test_a_signal_ends_it_cleanly_and_its_log_holds_no_value(scratch):
    with listening(scratch, env={"MCP_ECHO_ENV_LOG_LEVEL": "debug"}) as (server, url):
        post(url, call("env_probe"), {"Origin": f"http://{SECRET}.example"})
        post(url, {"jsonrpc": SECRET})
        probed(url, {"Authorization": f"Bearer {SECRET}"})
        server.send_signal(signal.SIGTERM)
        output, log = server.communicate(timeout=30)
    assert (server.returncode, output) == (0, "")
    assert log.endswith("shutting down\n")
    assert SECRET not in log
