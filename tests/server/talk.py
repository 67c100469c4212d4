"""Ways to start our servers as real processes and talk to them."""

import asyncio
import json
import os
import re
import subprocess
from contextlib import contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from mcp import Client

from tests.scratch import SCRIPTS

ECHO = [str(SCRIPTS / "mcp-server-echo-env")]
SERVE = [str(SCRIPTS / "mcpenv"), "serve"]
SECRET = "zq8Xv2Lk9RtY4wNp7Hd3"
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX")


def request(method, params=None, id=1):
    return {"jsonrpc": "2.0", "id": id, "method": method} | ({} if params is None else {"params": params})


def call(tool, id=1, **arguments):
    return request("tools/call", {"name": tool, "arguments": arguments}, id)


def encode(*messages):
    return b"".join((line if isinstance(line, bytes) else json.dumps(line).encode()) + b"\n" for line in messages)


def talk(scratch, command, *messages, env=None):
    """The replies to `messages`, and the log. The server must write nothing but JSON, and exit 0."""
    done = subprocess.run(
        command,
        input=encode(*messages),
        cwd=scratch.cwd,
        env=scratch.env | (env or {}),
        capture_output=True,
        timeout=60,
    )
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()], done.stderr.decode()


def answer(scratch, command, tool, env=None, **arguments):
    (reply,), _ = talk(scratch, command, call(tool, **arguments), env=env)
    assert "structuredContent" in reply["result"], reply
    return reply["result"]["structuredContent"]


def through_sdk(server, tool, mode):
    """The protocol version, tool names and reply that the Python SDK gets. It checks the reply against its schema."""

    async def session():
        async with Client(server, mode=mode) as client:
            names = [tool.name for tool in (await client.list_tools()).tools]
            return client.protocol_version, names, (await client.call_tool(tool)).structured_content

    return asyncio.run(session())


def post(url, body, headers=None):
    """With `http.client`, because it sends the faulty headers that other clients refuse to."""
    connection = HTTPConnection(urlsplit(url).netloc, timeout=30)
    usual = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
    connection.request("POST", "/mcp", body if isinstance(body, str) else json.dumps(body), usual | (headers or {}))
    with connection.getresponse() as response:
        return response, response.read().decode()


@contextmanager
def listening(scratch, *options, env=None):
    """`mcpenv serve --http` on a free port: the process, and its URL."""
    command = [*SERVE, "--http", "0", *options]
    with subprocess.Popen(command, cwd=scratch.cwd, env=scratch.env | (env or {}), text=True, **PIPES) as process:
        try:
            yield process, re.search(r"http://\S+", process.stderr.readline())[0]
        finally:
            process.kill()
