"""The Streamable HTTP transport, on loopback, through the official SDK."""

from __future__ import annotations

import logging
import signal
import socket
from typing import Any

import uvicorn
from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext
from starlette.applications import Starlette

from mcpenv.library.process import reason
from mcpenv.model.errors import McpenvError
from mcpenv.server.log import Log
from mcpenv.server.protocol import Refusal, find_tool
from mcpenv.server.stdio import MESSAGE_BYTES
from mcpenv.server.tool import SERVER_INFO, Tool

_LOOPBACK = "127.0.0.1"
_GRACE_SECONDS = 2


def serve(tools: list[Tool], log: Log, port: int) -> int:
    try:
        listener = socket.create_server((_LOOPBACK, port))
    except OSError as error:
        raise McpenvError(f"cannot listen on port {port}: {reason(error)}; --http 0 takes a free port") from None
    logging.disable()  # the SDK and uvicorn quote headers, URLs and bodies
    config = uvicorn.Config(_application(tools, log), log_config=None, timeout_graceful_shutdown=_GRACE_SECONDS)
    server = uvicorn.Server(config)
    # uvicorn raises the signal again once it has stopped, which would replace our exit status.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, server.handle_exit)
    with listener:
        url = f"http://{_LOOPBACK}:{listener.getsockname()[1]}/mcp"
        log.write("info", f"ready at {url} with {', '.join(tool.name for tool in tools)}")
        server.run([listener])
    log.write("info", "shutting down")
    return 0


def _application(tools: list[Tool], log: Log) -> Starlette:
    by_name = {tool.name: tool for tool in tools}

    async def list_tools(context: ServerRequestContext[Any], params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[types.Tool.model_validate(tool.definition) for tool in tools])

    async def call_tool(
        context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        try:
            tool = find_tool(by_name, params.name)
        except Refusal as refusal:
            raise MCPError(**refusal.error) from None
        assert context.request is not None
        sent = context.request.headers
        headers = {name: ", ".join(sent.getlist(name)) for name in sent}
        return types.CallToolResult.model_validate(tool.call(params.arguments or {}, headers, log))

    server = Server(
        SERVER_INFO["name"], version=SERVER_INFO["version"], on_list_tools=list_tools, on_call_tool=call_tool
    )
    # Given a loopback host, the SDK refuses any other `Host` or `Origin`.
    return server.streamable_http_app(
        host=_LOOPBACK, stateless_http=True, json_response=True, max_request_body_size=MESSAGE_BYTES
    )
