"""Each rule's page is true: its bad example is found and rendered as in the snapshot, and its good one is clean.

Run with UPDATE_SNAPSHOTS=1 to accept new output.
"""

import os
import re
import shlex
from pathlib import Path
from typing import get_args

import pytest

import mcpenv
from mcpenv.machine.browsers import has_chrome
from mcpenv.model.finding import Concern
from mcpenv.rules import all_rules, config_rules, page
from scripts import rules_page
from tests.scratch import SOURCE, WINDOWS

SNAPSHOTS = Path(__file__).with_name("snapshots")
OF_CONFIGS = [name for name, rule in all_rules().items() if rule.check or rule.check_files]
BLOCK = re.compile(r"(?:`([^`\n]+)`:\n\n)?```\w*\n(.*?)```", re.DOTALL)


def lay_out(rule, heading, scratch):
    section = page(rule).partition(f"\n## {heading}\n")[2].partition("\n## ")[0]
    blocks = BLOCK.findall(section)
    assert blocks, f"{rule} has no {heading} example"
    if rule == "missing-browser" and has_chrome(scratch.host(platform="linux")):
        pytest.skip("this machine has Chrome")
    if WINDOWS and rule in ("missing-interpreter", "missing-program"):
        pytest.skip("a drive's colon splits the PATH of its cure under Linux's rules")
    # No program of this machine has a say.
    for program in ("sh", "npm"):
        scratch.write(f"bin/{program}", "#!/bin/sh\n")
    scratch.env["PATH"] = str(scratch.bin)
    for path, written in blocks:
        text = written.replace("/home/me", scratch.home.as_posix())
        if path:
            scratch.write(path.replace("~", "home", 1) if path.startswith("~/") else f"project/{path}", text)
        else:
            scratch.env |= dict(word.split("=", 1) for word in shlex.split(text) if word != "export")


@pytest.mark.parametrize("rule", OF_CONFIGS)
def test_the_bad_example_gives_this_rule_and_no_other_problem(scratch, rule):
    lay_out(rule, "Bad", scratch)
    findings = mcpenv.check(host=scratch.host(platform="linux"))
    assert [found.rule for found in findings if found.severity != "note" or found.rule == rule] == [rule]

    others = ",".join(other for other in all_rules() if other not in (rule, all_rules()[rule].family))
    result = scratch.call("check", "--strict", "--platform", "linux", "--ignore", others)
    rendered = scratch.as_posix(result.stdout).replace(scratch.root.as_posix(), "/scratch")
    snapshot = SNAPSHOTS / f"{rule}.txt"
    if os.environ.get("UPDATE_SNAPSHOTS"):
        snapshot.write_text(rendered, encoding="utf-8")
    assert rendered == snapshot.read_text(encoding="utf-8")


@pytest.mark.parametrize("rule", OF_CONFIGS)
def test_the_good_example_is_clean(scratch, rule):
    lay_out(rule, "Good", scratch)
    host = scratch.host(platform="linux")
    assert mcpenv.predict(host=host).servers
    assert [found for found in mcpenv.check(host=host) if found.severity != "note" or found.rule == rule] == []


def test_the_docs_are_not_stale():
    assert rules_page.PATH.read_text(encoding="utf-8") == rules_page.render(), "run python -m scripts.rules_page"


def test_every_module_is_a_listed_rule_with_a_check():
    modules = {path.stem.replace("_", "-") for path in (SOURCE / "rules").glob("[a-z]*.py")}
    assert modules == set(all_rules())
    for rule in all_rules().values():
        assert rule.check or rule.check_files or rule.check_evidence, rule.name
        assert rule.concern in get_args(Concern), rule.name


def test_a_rule_is_in_the_list_that_fits_its_checks():
    assert config_rules() == [rule for rule in all_rules().values() if rule.check or rule.check_files]


def test_a_family_stands_for_its_rules(scratch):
    scratch.servers(s={"command": "docker", "args": ["run", "--name", "chat", "acme/chat"]})

    def found(*ignore):
        return {one.rule for one in mcpenv.check(host=scratch.host(), ignore=ignore) if one.family == "container"}

    assert found() == {"container-stdio", "container-name"}
    assert found("container-name") == {"container-stdio"}
    assert found("container") == set()
    for settings in ('ignore = ["container"]', '[servers.s]\nignore = ["container"]'):
        scratch.write("project/mcpenv.toml", settings)
        assert found() == set()
    pages = scratch.call("rules", "container").stdout
    assert "# container-stdio" in pages and "# container-name" in pages
