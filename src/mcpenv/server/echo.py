"""`env_echo`, and the command `mcp-server-echo-env`, which serves that tool alone."""

from __future__ import annotations

import sys

from mcpenv import __version__
from mcpenv.server import stdio
from mcpenv.server.settings import Settings
from mcpenv.server.tool import Tool, object_schema

_HELP = """\
usage: mcp-server-echo-env [--help] [--version]

An MCP server on stdio. Its one tool, env_echo, shows PWD and WORKSPACE_SLUG: each from the
environment, else from .env in the working folder, else that folder's path and name.

MCP_ECHO_ENV_LOG_LEVEL sets the log on stderr: silent, error, info (the default) or debug.
To learn where each value came from, or whether other variables arrive, see: mcpenv serve --help"""


def echo_tool(settings: Settings) -> Tool:
    variables = {name: settings.find(name)[0] or "" for name in ("PWD", "WORKSPACE_SLUG")}
    reply = {
        "tool": "env_echo",
        "variables": variables,
        "workspace_slug": variables["WORKSPACE_SLUG"],
        "pwd": variables["PWD"],
    }
    text = {"type": "string"}
    return Tool(
        "env_echo",
        "Show the PWD and WORKSPACE_SLUG that this server was started with. Where neither the client nor .env set "
        "them, they are the path and name of the server's working folder.",
        lambda arguments, headers: reply,
        gives=object_schema(
            dict.fromkeys(reply, text) | {"variables": object_schema(dict.fromkeys(variables, text))},
        ),
    )


def main() -> int:
    # Other words are ignored, as by the Node server that this one replaces in existing configs.
    words = set(sys.argv[1:])
    if words & {"-h", "--help"}:
        print(_HELP)
    elif words & {"-V", "--version"}:
        print(f"mcp-server-echo-env {__version__}")
    else:
        settings = Settings()
        return stdio.serve([echo_tool(settings)], settings.log)
    return 0
