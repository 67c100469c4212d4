"""Hostile input gets a clear refusal under a memory cap. Run this file as a script to see what each case costs."""

import json
import os
import subprocess
import sys
import tempfile
import time

import pytest

from mcpenv.model import limits
from tests.scratch import SCRIPTS, Scratch

resource = pytest.importorskip("resource")
MEMORY_CAP = 10**9

CLAUDE, CODEX, GOOSE = "project/.mcp.json", "home/.codex/config.toml", "home/.config/goose/config.yaml"
GEMINI, VSCODE, OPENCODE = "home/.gemini/settings.json", "project/.vscode/mcp.json", "project/opencode.json"
COPILOT, QWEN = "home/.copilot/mcp-config.json", "home/.qwen/settings.json"
NOT_A_FILE = "pipe, socket or device"


def fifo(path):
    os.mkfifo(path)


def device(path):
    path.symlink_to("/dev/zero")


def loop(path):
    path.symlink_to(path.name)


def sparse(path):
    with path.open("wb") as file:
        file.truncate(4 * MEMORY_CAP)


def entry(root="mcpServers", /, **keys):
    return json.dumps({root: {"one": {"command": "demo-server", **keys}}})


def opencode(value):
    return entry("mcp", type="local", command=["demo-server"], environment={"A": value})


def aliases(first, wrap):
    return f"a0: &a0 {first}\n" + "".join(f"a{n + 1}: &a{n + 1} {wrap(', '.join([f'*a{n}'] * 9))}\n" for n in range(12))


def dense(item):
    """26 MB, which is within the limit on size."""
    return '{"mcpServers": {}, "notes": [' + item * (26_000_000 // len(item)) + "0]}"


def doubling():
    return "V0=xxxxxxxx\n" + "".join(f"V{n + 1}=${{V{n}}}${{V{n}}}\n" for n in range(60))


# By name: the files (text, or a function that makes one), the variables, and what the refusal says.
CASES = {
    "json-brackets": lambda: ({CLAUDE: "[" * 200_000}, {}, "nested deeper"),
    "json-braces": lambda: ({CLAUDE: '{"a":' * 200_000}, {}, "nested deeper"),
    "jsonc-brackets": lambda: ({VSCODE: "// note\n" + "[" * 200_000}, {}, "nested deeper"),
    "opencode-brackets": lambda: ({OPENCODE: '{"a": "{env:A}", "b":' + "[" * 200_000}, {}, "nested deeper"),
    "toml-brackets": lambda: ({CODEX: "a = " + "[" * 200_000}, {}, "nested deeper"),
    "toml-dotted-key": lambda: ({CODEX: "a." * 200_000 + "a = 1"}, {}, "nested deeper"),
    "yaml-brackets": lambda: ({GOOSE: "[" * 200_000}, {}, "nested deeper"),
    "settings-brackets": lambda: ({"project/mcpenv.toml": "a = " + "[" * 200_000}, {}, "nested deeper"),
    "yaml-aliases": lambda: ({GOOSE: aliases("[x]", "[{}]".format)}, {}, "limit of"),
    "yaml-merges": lambda: ({GOOSE: aliases("{x: 1}", "{{<<: [{}]}}".format)}, {}, "limit of"),
    "yaml-cycle": lambda: ({GOOSE: "extensions: &a {one: *a}"}, {}, "config.yaml"),
    "dense-lists": lambda: ({CLAUDE: dense("[],")}, {}, "4,000,000 values"),
    "dense-tables": lambda: ({CLAUDE: dense("{},")}, {}, "4,000,000 values"),
    "dense-nests": lambda: ({QWEN: dense("[" * 50 + "]" * 50 + ",")}, {}, "4,000,000 values"),
    "dense-strings": lambda: ({GEMINI: dense('"ab",')}, {}, "4,000,000 values"),
    "dense-comments": lambda: ({VSCODE: dense("/**/")}, {}, "4,000,000 values"),
    "dense-line-ends": lambda: ({CLAUDE: dense("\n") + "?"}, {}, "values or lines"),
    "long-number": lambda: ({CLAUDE: '{"a": ' + "9" * 1_000_000 + "}"}, {}, "number"),
    "large-file": lambda: ({CLAUDE: sparse}, {}, "larger than mcpenv's limit"),
    **{
        f"open-defaults-{name}": lambda path=path: ({path: entry(env={"A": "${A:-" * 40_000})}, {}, "limit of")
        for name, path in {"claude": CLAUDE, "gemini": GEMINI, "copilot": COPILOT, "qwen": QWEN}.items()
    },
    "open-defaults-codex": lambda: ({CODEX: f'[mcp_servers.one]\nurl = "{"${A:-" * 40_000}"'}, {}, "limit of"),
    "open-defaults-opencode": lambda: ({OPENCODE: opencode("{env:" * 40_000)}, {}, "never closed"),
    "long-value": lambda: ({CLAUDE: entry(env={"A": "${B}" * 900})}, {"B": "x" * 100_000}, "limit of"),
    "many-long-values": lambda: ({CLAUDE: entry(args=["${B}"] * 20_000)}, {"B": "x" * 100_000}, "limit of"),
    "self-referring-gemini": lambda: ({GEMINI: entry(env={"B": "$A"})}, {"A": "x$A$A"}, "a second time"),
    "self-referring-vscode": lambda: (
        {VSCODE: entry("servers", env={"B": "${env:A}"})},
        {"A": "${env:A}${env:A}"},
        "which VS Code interprets",
    ),
    "endless-gemini": lambda: ({GEMINI: entry(env={"B": "z$A"})}, {"A": "x${A}"}, "limit of"),
    "doubling-vscode": lambda: (
        {VSCODE: entry("servers", env={"B": "${env:V60}"})},
        {"V0": "x"} | {f"V{n + 1}": f"${{env:V{n}}}" * 2 for n in range(60)},
        "limit of",
    ),
    "doubling-dotenv": lambda: (
        {CODEX: '[mcp_servers.one]\ncommand = "demo-server"', "home/.codex/.env": doubling()},
        {},
        "limit of",
    ),
    **{
        f"{make.__name__}-{name}": lambda make=make, files=files, said=said: (
            {path: text or make for path, text in files.items()},
            {},
            said,
        )
        for make, said in ((fifo, NOT_A_FILE), (device, NOT_A_FILE), (loop, "symbolic links"))
        for name, files in {
            "as-config": {CLAUDE: None},
            "as-settings": {"project/mcpenv.toml": None},
            "behind-file": {OPENCODE: opencode("{file:held}"), "project/held": None},
            "behind-env-file": {VSCODE: entry("servers", envFile="${workspaceFolder}/held"), "project/held": None},
        }.items()
    },
}


def capped(scratch, files, env, *words, memory=MEMORY_CAP):
    """What the command prints, its exit status, and its peak memory in kilobytes."""
    for name, content in files.items():
        path = scratch.write(name, "" if callable(content) else content)
        if callable(content):
            path.unlink()
            content(path)

    def cap():
        resource.setrlimit(resource.RLIMIT_CPU, (120, 120))
        if os.uname().sysname == "Linux":  # macOS refuses this limit
            resource.setrlimit(resource.RLIMIT_AS, (memory, memory))

    command, pipes = [SCRIPTS / "mcpenv", *words], {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, cwd=scratch.cwd, env=scratch.env | env, preexec_fn=cap, **pipes) as process:
        output = process.stdout.read().decode()
        _, status, usage = os.wait4(process.pid, 0)
    return output, os.waitstatus_to_exitcode(status), usage.ru_maxrss


@pytest.mark.parametrize("name", CASES)
def test_hostile_input_is_refused_clearly(scratch, name):
    files, env, said = CASES[name]()
    output, status, _ = capped(scratch, files, env, "check")
    assert said in output
    assert status in (1, 2)
    assert len(output) < 10_000


def test_the_other_files_are_still_checked(scratch):
    files = {CODEX: fifo, GOOSE: "[" * 200_000, CLAUDE: entry(env={"A": "${NOPE}"})}
    output, status, _ = capped(scratch, files, {}, "check")
    assert (status, "NOPE is not set" in output) == (1, True)


def test_commas_in_strings_are_no_values(scratch):
    scratch.write(CLAUDE, entry(env={"A": "${NOPE}"}, notes="[," * limits.JSON_VALUES))
    assert "NOPE is not set" in scratch.call("check").stdout


@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on memory")
def test_running_out_of_memory_is_one_message(scratch):
    output, status, _ = capped(scratch, {CLAUDE: entry(notes=[{"": []}] * 600_000)}, {}, "check", memory=10**8)
    assert (status, output.count("\n")) == (1, 1)
    assert output.startswith("mcpenv: ran out of memory")


def test_input_just_within_the_limits_is_checked(scratch):
    nested = json.loads("[" * (limits.DEPTH - 4) + "]" * (limits.DEPTH - 4))
    env = {"MANY": "${B}" * limits.PLACEHOLDERS, "A": "${NOPE}"}
    scratch.write(CLAUDE, entry(env=env, notes=nested))
    output, _, _ = capped(scratch, {}, {"B": "x" * (limits.VALUE_CHARS // limits.PLACEHOLDERS)}, "check")
    assert "NOPE is not set" in output
    assert "limit of" not in output


def test_a_state_file_from_long_use_is_read(scratch):
    prompt = json.dumps({"display": "run the tests again ✓ " * 3, "pastedContents": {}}, indent=2, ensure_ascii=False)
    history = ",\n".join([prompt] * (52_000_000 // len(prompt)))
    state = f'{{"projects": {{"/work": {{"history": [{history}]}}}}, {entry(env={"A": "${NOPE}"})[1:]}'
    output, _, _ = capped(scratch, {"home/.claude.json": state}, {}, "check")
    assert "NOPE is not set" in output


def test_a_file_past_the_limit_is_not_blamed_on_its_permissions(scratch):
    sparse(scratch.write(CODEX, ""))
    assert "help: make the file smaller" in scratch.call("check").stdout


if __name__ == "__main__":
    for name, case in CASES.items():
        with tempfile.TemporaryDirectory() as root:
            files, env, _ = case()
            started = time.monotonic()
            _, status, peak = capped(Scratch(root), files, env, "check")
            print(f"{name:28} exit {status}  {time.monotonic() - started:5.2f} s  {peak // 1000:4} MB")
