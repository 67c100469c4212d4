"""Asks npm's parsers, in one Node process that lives as long as the run."""

from __future__ import annotations

import json
import subprocess
from functools import cache
from pathlib import Path
from typing import Any


def ask(parser: str, text: str) -> Any:
    node = _node()
    assert node.stdin and node.stdout
    node.stdin.write(json.dumps([parser, text]).encode() + b"\n")
    node.stdin.flush()
    return json.loads(node.stdout.readline())


@cache
def _node() -> subprocess.Popen[bytes]:
    script = Path(__file__).with_name("oracle.cjs")
    return subprocess.Popen(["node", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
