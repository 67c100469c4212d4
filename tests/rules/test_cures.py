"""Following a finding's help line ends it: by its fix, or as a person would."""

import re
import shutil
import subprocess
import sys

import pytest

import mcpenv
from tests.rules.test_pages import OF_CONFIGS, lay_out
from tests.scratch import SCRIPTS, WINDOWS


def edit(old, new):
    """In the finding's file. `new` may use the groups of the pattern that the help line matched."""

    def step(scratch, finding, said):
        path = scratch.root / finding.file
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, said.expand(new), 1))

    return step


def type_in_shell(command):
    def step(scratch, finding, said):
        if WINDOWS:
            pytest.skip("the step is typed in a POSIX shell")
        script = f"{said.expand(command)}\n/usr/bin/env -0"
        result = subprocess.run(["/bin/sh", "-c", script], cwd=scratch.cwd, env=scratch.env, capture_output=True)
        scratch.env = dict(entry.split("=", 1) for entry in result.stdout.decode().split("\0") if entry)

    return step


def write(name, content):
    return lambda scratch, finding, said: scratch.write(name, content)


def move(to):
    return lambda scratch, finding, said: (scratch.root / finding.file).rename(scratch.root / said.expand(to))


def delete(scratch, finding, said):
    shutil.rmtree(scratch.home / said[1])


def trust_folder(scratch, finding, said):
    scratch.write("home/.gemini/trustedFolders.json", {str(scratch.project): "TRUST_FOLDER"})


def start_from_this_shell(scratch, finding, said):
    return {"source": "VS Code (pid 7)"}


# For each rule whose example has no fix: what its help line says, and the steps of someone who does that.
BY_HAND = {
    "bridge-url": ("right after mcp-remote", edit('"--debug", ', "")),
    "broken-json": ("double quotes", edit("'X-Region': 'eu'", r'\\"X-Region\\": \\"eu\\"')),
    "changed-dependency": (
        "the version of mcp",
        write("project/.venv/lib/python3.12/site-packages/mcp/server/fastmcp.py", ""),
    ),
    "container-engine": ("start Docker Desktop", write("home/.colima/docker.sock", "")),
    "container-mount": ("absolute path before the colon", edit('"db.json:', '"/srv/db.json:')),
    "container-name": ('remove --name .* add ("--rm")', edit('"--name", "chat"', r"\1")),
    "ignored-arguments": ("into one argument", edit('npx", "notes', "npx notes")),
    "inspector": ("without the Inspector", edit('"@modelcontextprotocol/inspector", "npx", ', "")),
    "missing-browser": (r"another browser with (--[\w-]+)", edit('mcp"]', r'mcp", "\1", "firefox"]')),
    "missing-program": (r"add (\S+) to this server's PATH", type_in_shell(r"PATH=\1:$PATH")),
    "missing-script": ("build it", write("home/notes/dist/main.js", "")),
    "no-download": ("remove --offline", edit('"--offline", ', "")),
    "no-package": ("add the server's package", edit('"-y"', '"-y", "notes-mcp"')),
    "outside-project": ('add ("--directory")', edit('"run"', r'"run", \1, "notes"')),
    "relative-import": (r"as python -m (\S+),", edit('"notes/server.py"', r'"-m", "\1"')),
    "secret-reference": (
        "with: op run --",
        write("bin/op", "#!/bin/sh\n"),
        edit('"npx", "args": [', '"op", "args": ["run", "--", "npx", '),
    ),
    "split-path": ("as one argument", edit('My", "Notes', "My Notes")),
    "stray-option": ("set it in env", edit(', "-e", "NOTES_REGION=eu"]', '], "env": {"NOTES_REGION": "eu"}')),
    "wrong-interpreter": ("start it with python", edit('"node"', '"python3"')),
    "missing-module": ("that Python's pip", write("home/tools/lib/python3.12/site-packages/notes_mcp.py", "")),
    "approval": ("answer its question", trust_folder),
    "broken-input": ("a closing bracket is missing", write("project/browser.json", '{"browser": {"headless": true}}')),
    "broken-install": (r"delete ~.(\S+),", delete),
    "proxied-loopback": ("to NO_PROXY", type_in_shell("export NO_PROXY=127.0.0.1")),
    "config": ("remove the comma", edit("},}", "}}")),
    "deprecated": (r"move to (\S+)", edit("@modelcontextprotocol/server-brave-search", r"\1")),
    "empty": (r"give it a value: export (\w+)", type_in_shell(r"export \1=5")),
    "foreign-secret": (
        r"run: mcpenv (secrets allow \w+)",
        lambda scratch, finding, said: scratch.call(*said[1].split(), "--yes"),
    ),
    "guarded": (r"\((export .*)\), .* write (\S+)", type_in_shell(r"\1"), edit("${NPM_TOKEN}", r"\2")),
    "header-helper": ("read it from a file", edit("$WIKI_TOKEN", "$(cat ~/.wiki-token)")),
    "launcher": ("start it from this shell", start_from_this_shell),
    "url-password": (r"in (\w+), percent-encode .*(%23) for #", type_in_shell(r"\1=postgres://app:k4\2w2@db/shop")),
    "missing-path": ("create what it names", write("project/browser.json", "{}")),
    "old-runtime": (r"ask for Python (\S+) or later", edit("3.9", r"\1")),
    "overridden": ("remove WIKI_TOKEN from env in ~/.claude/settings.json", write("home/.claude/settings.json", {})),
    "secret-exposed": (
        r"export the value as (\w+), .* write (\S+) in its place",
        type_in_shell(r"export \1=Zq7Lm2Xv9Rt4Kp8W"),
        edit("Zq7Lm2Xv9Rt4Kp8W", r"\2"),
    ),
    "shadowed": ("rename one of them", edit('"db"', '"other"')),
    "no-shell": (
        r"export the result and write (\$\{(\w+)\})",
        type_in_shell(r"export \2=k4t9w2m7q1"),
        edit("$(pass show tasks)", r"\1"),
    ),
    "space": (r"set (\w+) in this shell without it", type_in_shell(r"export \1=h2j7d4s9p3")),
    "stand-in": (
        r"export the real value and write (\$\{(\w+)\})",
        type_in_shell(r"export \2=l8k3j6h1g4"),
        edit("your-key-here", r"\1"),
    ),
    "unresolved": (r'beside servers: ("inputs": \[.*\])', edit('"servers"', r'\1, "servers"')),
    "unset": (r"mcpenv (run .* --) claude", type_in_shell(rf'exec "{SCRIPTS.as_posix()}/mcpenv" \1 /usr/bin/env -0')),
    "wrong-location": (r"move it to (\S+) or", move(r"project/\1")),
    "wrong-value": (r"starts with (\w+)", type_in_shell(r"export STRIPE_SECRET_KEY=\1k4t9w2m7q1z8")),
}


def findings(scratch, **options):
    return mcpenv.check(host=scratch.host(platform="linux", **options))


@pytest.mark.parametrize("rule", OF_CONFIGS)
def test_the_cure_ends_the_finding_and_causes_no_other(scratch, rule):
    if WINDOWS and rule == "foreign-secret":
        pytest.skip("the example's store is where Linux keeps it")
    lay_out(rule, "Bad", scratch)
    (finding,) = (found for found in findings(scratch) if found.rule == rule)
    options = {}
    if finding.fix:
        scratch.call("check", "--fix", "--unsafe-fixes", "--strict", "--platform", "linux")
        if finding.reference and finding.variable:  # the page's example leaves the export out
            scratch.env.setdefault(finding.variable, "k4t9w2m7q1")
    else:
        pattern, *steps = BY_HAND[rule]
        said = re.search(pattern, finding.help)
        assert said, finding.help
        for step in steps:
            outcome = step(scratch, finding, said)
            options |= outcome if isinstance(outcome, dict) else {}
    assert [found for found in findings(scratch, **options) if found.rule == rule or found.severity != "note"] == []


@pytest.mark.parametrize("written", ["${T}", "${env:T}"])
@pytest.mark.parametrize("by_fix", [False, True])
def test_an_env_file_ends_a_placeholder_that_claude_desktop_leaves(scratch, written, by_fix):
    def entry(*words):
        scratch.servers(config, s={"command": words[0], "args": words[1:], "env": {"T": written}})

    config = "home/.config/Claude/claude_desktop_config.json"
    scratch.write("bin/mcpenv", "#!/bin/sh\n")
    entry("npx", "demo")
    (finding,) = findings(scratch)
    path, command = re.fullmatch(r"put T in ~/(\S+), and start the server with: (.*) COMMAND", finding.help).groups()
    scratch.write(f"home/{path}", "T=from-the-file\n")
    if by_fix:
        scratch.call("check", "--fix", "--unsafe-fixes", "--platform", "linux")
    else:
        entry(*command.split(), "npx", "demo")
    assert findings(scratch) == []
    (server,) = mcpenv.predict(host=scratch.host(platform="linux")).servers
    options = [word.reveal() for word in server.args[:-2]]
    show = sys.executable, "-c", "import os; print(os.environ['T'])"
    assert scratch.run(*options, *show, env={"T": written}).stdout == "from-the-file\n"
