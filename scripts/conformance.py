"""Holds `mcpenv serve --http` against the official conformance suite, beside a one-tool server of the SDK's own.

Exits 1 if ours fails a check that the SDK's server passes. Needs Node 22 or later, and the suite on PATH:

    npm install --global @modelcontextprotocol/conformance@0.2.0-alpha.12
    python scripts/conformance.py
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

# The suite's other scenarios call tools, prompts and resources that only its own fixture has.
SCENARIOS = [
    *((name, "2025-11-25") for name in ("server-initialize", "ping", "tools-list", "dns-rebinding-protection")),
    *((name, "2026-07-28") for name in ("tools-list", "dns-rebinding-protection", "caching")),
    *((name, "2026-07-28") for name in ("http-header-validation", "server-stateless")),
]
OURS = [sys.executable, "-m", "mcpenv", "serve", "--http", "0"]
REFERENCE = """
import socket, sys, uvicorn
from mcp.server.mcpserver import MCPServer

server = MCPServer("reference", log_level="CRITICAL")
server.add_tool(lambda: "hello", name="hello", description="Says hello.")
listener = socket.create_server(("127.0.0.1", 0))
print(f"http://127.0.0.1:{listener.getsockname()[1]}/mcp", file=sys.stderr, flush=True)
uvicorn.Server(uvicorn.Config(server.streamable_http_app(), log_level="critical")).run([listener])
"""


def run_scenario(suite, url, name, version):
    """The ids of the checks that passed, and of those that failed."""
    with tempfile.TemporaryDirectory() as folder:
        words = ["server", "--url", url, "--scenario", name, "--spec-version", version, "--output-dir", folder]
        done = subprocess.run([suite, *words], capture_output=True, text=True)
        checks = [check for path in Path(folder).rglob("checks.json") for check in json.loads(path.read_text())]
    if not checks:
        sys.exit(f"{name} ran no check:\n{done.stdout}{done.stderr}")
    return [[check["id"] for check in checks if check["status"] == status] for status in ("SUCCESS", "FAILURE")]


def run_all(suite, command):
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = re.search(r"http://\S+", server.stderr.readline())[0]
            return [run_scenario(suite, url, *scenario) for scenario in SCENARIOS]
        finally:
            server.terminate()


def main():
    suite = shutil.which("conformance") or sys.exit(__doc__)
    results = zip(SCENARIOS, run_all(suite, OURS), run_all(suite, [sys.executable, "-c", REFERENCE]), strict=True)
    status = 0
    for (name, version), (passed, failed), (sdk_passed, sdk_failed) in results:
        print(f"{name} {version}: {len(passed)} pass, {len(failed)} fail (SDK: {len(sdk_passed)}, {len(sdk_failed)})")
        for check in failed:
            print(f"  {check}: {'fails for the SDK too' if check in sdk_failed else 'FAILS ONLY FOR US'}")
            status |= check not in sdk_failed
    return status


if __name__ == "__main__":
    sys.exit(main())
