import json
import sys
from pathlib import Path

from mcpenv.syntax.inline import whole_file

TOKEN, OTHER_TOKEN = "real-Zq81xLk0Vb", "other-Pv73mTq9Hs"
CODEX = "home/.codex/config.toml"


def patient(scratch, at_start="pass", at_call="pass", **keys):
    """The entry of a server that runs this code."""
    code = scratch.root / f"code{len(list(scratch.root.glob('code*')))}"
    code.write_text(json.dumps([at_start, at_call]))
    # A copy, or the rules would search this whole checkout as the server's own code.
    script = scratch.write("patient/patient.py", Path(__file__).with_name("patient.py").read_bytes())
    return {"command": sys.executable, "args": [str(script), str(code)], **keys}


def needs(*names):
    return "; ".join(f"os.environ[{name!r}]" for name in names)


def in_codex(scratch, **entries):
    tables = (f"[mcp_servers.{name}]\n{whole_file(entry, 'toml')}" for name, entry in entries.items())
    return scratch.write(CODEX, "\n".join(tables))


def doctor(scratch, *words, env=None):
    """The JSON, with only the problems among its findings."""
    result = scratch.call("doctor", "--yes", "--format", "json", *words, env=env)
    assert result.stdout, result.stderr
    document = json.loads(result.stdout)
    problems = [finding for finding in document["findings"] if finding["severity"] != "note"]
    return document | {"findings": problems, "status": result.returncode}


def recorded(scratch, key):
    path = scratch.home / "record"
    events = map(json.loads, path.read_text().splitlines()) if path.exists() else ()
    return [event for event in events if key in event]


def values_received(scratch):
    return {text for launch in recorded(scratch, "env") for text in launch["env"].values()}
