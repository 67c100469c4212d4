"""A file that was saved or pasted another way gives the clean file's values, or an error that names the cause."""

import pytest

import mcpenv
from tests.rules.setups import CLIENTS, local, setup

WORDS = {"REGION": "wëst 1", "LEVEL": "two"}
HARMLESS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "blank lines": lambda text: f"\n{text}\n \n\n".encode(),
    "no last line end": lambda text: text.rstrip().encode(),
}
# Each with the cause that a client which refuses it must give.
DOUBTFUL = {
    "bom": (lambda text: text.encode("utf-8-sig"), "BOM"),
    "tabs": (lambda text: text.replace("  ", "\t").encode(), "tab"),
    "utf-16": (lambda text: text.encode("utf-16"), "UTF-16"),
    "latin-1": (lambda text: f"{text}\xe9".encode("latin-1"), "not UTF-8"),
    "code fence": (lambda text: f"```\n{text}\n```\n".encode(), "code fence"),
}


def saved_again(scratch, client, save):
    named = setup(local(env=WORDS)).write(scratch, client)
    (server,) = mcpenv.predict(client, configs=named, host=scratch.host(platform="linux")).servers
    path = scratch.root / server.file
    path.write_bytes(save(path.read_text(encoding="utf-8")))
    return mcpenv.predict(client, configs=named, host=scratch.host(platform="linux"))


def assert_as_clean(forecast):
    (server,) = forecast.servers
    assert server.status in ("starts", "needs-approval")
    assert forecast.errors == []
    assert {name: server.env[name].reveal() for name in WORDS} == WORDS


@pytest.mark.parametrize("client", CLIENTS)
@pytest.mark.parametrize("form", HARMLESS)
def test_a_config_reads_the_same(scratch, client, form):
    assert_as_clean(saved_again(scratch, client, HARMLESS[form]))


@pytest.mark.parametrize("client", CLIENTS)
@pytest.mark.parametrize("form", DOUBTFUL)
def test_a_config_reads_the_same_or_the_cause_is_named(scratch, client, form):
    save, cause = DOUBTFUL[form]
    forecast = saved_again(scratch, client, save)
    if forecast.errors:
        assert [cause in error.message for error in forecast.errors] == [True], forecast.errors
    else:
        assert_as_clean(forecast)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.toml", 'a\xa0= "b"\n', "no-break"),
        ("a.json", '{"a":\xa0"b"}', "no-break"),
        ("a.toml", "a = \u201cb\u201d\n", "typographic"),
        ("a.json", '{"a": \u201cb\u201d}', "typographic"),
        ("a.json", "{'a': 1}", "single quotes"),
        ("a.toml", "[a]\rb = 1\r", "carriage return"),
        ("a.toml", "a = 1\r\n<<<<<<< ours\r\n", "merge conflict"),
    ],
)
def test_a_slip_is_named(scratch, name, text, cause):
    (finding,) = mcpenv.check(scratch.write(name, text), host=scratch.host())
    assert cause in finding.message


def explained(scratch, content):
    scratch.servers(s=local(env={"A": "${REGION}", "B": "${LEVEL}"}))
    scratch.write("project/a.env", content)
    return scratch.call("explain", "--client", "claude-code", "--env-file", "a.env", "--show-values")


ENV_FILE = 'REGION="wëst 1"\n  # a remark\n  LEVEL=two\n'


@pytest.mark.parametrize("save", [*HARMLESS.values(), DOUBTFUL["bom"][0], DOUBTFUL["tabs"][0]])
def test_an_env_file_reads_the_same(scratch, save):
    shown = explained(scratch, save(ENV_FILE)).stdout
    assert 'A  "wëst 1"  ' in shown
    assert "B  two  " in shown


def test_an_env_file_in_utf_16_is_named(scratch):
    result = explained(scratch, ENV_FILE.encode("utf-16"))
    assert (result.returncode, "UTF-16" in result.stderr) == (2, True)
