"""Set-ups from public bug reports get one finding that names the cause, and healthy ones get none."""

import json

import pytest

from tests.cases import cases_in, lay_out


@pytest.mark.parametrize("case", cases_in("faults"))
def test_diagnosis(scratch, case):
    case = lay_out(case, scratch)
    result = scratch.call("check", "--client", case["client"], "--platform", "linux", "--format", "json")
    raised = [finding for finding in json.loads(result.stdout)["findings"] if finding["severity"] != "note"]
    if not (expected := case["expect"]):
        assert (result.returncode, raised) == (0, [])
        return
    [finding] = raised
    assert result.returncode == 1
    assert finding["server"] in (expected["server"], None)
    assert any(expected["mentions"] in (finding[key] or "") for key in ("field", "variable", "message", "help"))
