"""Set-ups from public bug reports get one finding for each fault, naming it, and healthy ones get none."""

import json
import re

import pytest

from tests.cases import cases_in, lay_out
from tests.scratch import WINDOWS

NEEDS_POSIX_PATHS = (
    r"container-mount-(?:pdf-reader-mcp-1|mcp-filesystem-server-39)|uv-directory-is-the-sample"
    r"|desktop-(?:.*nvm-node|uv-off-path|config-in-wrong-folder)|kubectl-off-the-servers-path"
    r"|desktop-shell-server-uvx-enoent$|cursor-npx-enoent-cured"
)
# A fault that is not named yet may stay so, but its cured twin must be silent.
CURED = [case for case in (*cases_in("unnamed", marks=()), *cases_in("pasted")) if case.values[0]["expect"] is None]


@pytest.mark.parametrize("case", [*cases_in("faults", marks=()), *CURED])
def test_diagnosis(scratch, case):
    if WINDOWS and re.match(NEEDS_POSIX_PATHS, case["id"]):
        pytest.skip("a drive's colon or a backslash changes what this case means under Linux's rules")
    case = lay_out(case, scratch)
    options = case.get("options", [])
    if "windows" in options:
        (scratch.bin / "env.exe").unlink(missing_ok=True)
    result = scratch.call("check", "--client", case["client"], "--platform", "linux", "--format", "json", *options)
    raised = [finding for finding in json.loads(result.stdout)["findings"] if finding["severity"] != "note"]
    if not (expected := case["expect"]):
        assert (result.returncode, raised) == (0, [])
        return
    assert (result.returncode, len(raised)) == (1, expected.get("faults", 1)), raised
    assert all(finding["server"] in (expected["server"], None) for finding in raised)
    said = [finding[key] or "" for finding in raised for key in ("field", "variable", "message", "help")]
    wanted = [expected["mentions"]] if isinstance(expected["mentions"], str) else expected["mentions"]
    assert any(words in text for words in wanted for text in said), raised
