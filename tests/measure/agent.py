"""A small MCP client with rules of its own, to be measured: agent.py CONFIG [HABIT ...]

It fills ${V} in env and headers only, with nothing where V is unset, and withholds names that hold TOKEN.
Habits: `keeps` sends an unset ${V} as written, `strict` gives up at one, and `leaky` puts a secret into USER.
"""

import json
import os
import re
import subprocess
import sys
import urllib.request

HELLO = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {}}).encode()
config, *habits = sys.argv[1:]


def fill(table):
    def value(match):
        return os.environ[match[1]] if "strict" in habits else os.environ.get(match[1], match[0] * ("keeps" in habits))

    return {key: re.sub(r"\$\{(\w+)\}", value, text) for key, text in table.items()}


with open(config, encoding="utf-8") as file:
    entries = [entry for entry in json.load(file)["mcpServers"].values() if not entry.get("disabled")]
inherited = {name: value for name, value in os.environ.items() if "TOKEN" not in name} | {"AGENT_RUN": "7"}
if "leaky" in habits:
    inherited["USER"] = "".join(reversed("s3cr3t-of-the-wrapper"))
if "strict" in habits:
    for entry in entries:
        fill(entry.get("env", {}))  # an unset variable stops everything

running = []
for entry in entries:
    try:
        if "command" in entry:
            words, env = [entry["command"], *entry.get("args", [])], inherited | fill(entry.get("env", {}))
            running.append(subprocess.Popen(words, env=env, cwd=entry.get("cwd"), stdin=subprocess.DEVNULL))
        else:
            urllib.request.urlopen(urllib.request.Request(entry["url"], HELLO, fill(entry.get("headers", {})))).close()
    except (OSError, KeyError, TypeError):
        pass
for process in running:
    process.wait()
