"""A tool, the same over stdio and HTTP."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping

from mcpenv import __version__
from mcpenv.model.errors import McpenvError
from mcpenv.server.log import Log

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Json = dict[str, Any]
    Headers = Mapping[str, str] | None  # by lower-case name; None over stdio

SERVER_INFO = {"name": "mcp-echo-env", "version": __version__}
_LONGEST_LOGGED = 1000


class Tool:
    """A read-only tool. `answer` takes the arguments and the request's headers, and raises `McpenvError` to refuse."""

    def __init__(
        self,
        name: str,
        description: str,
        answer: Callable[[Json, Headers], Json],
        *,
        takes: Json | None = None,
        gives: Json | None = None,
    ) -> None:
        self.name = name
        self._answer = answer
        self.definition: Json = {
            "name": name,
            "description": description,
            "inputSchema": takes or object_schema({}),
            "outputSchema": gives or {"type": "object"},
            "annotations": {"readOnlyHint": True, "idempotentHint": True, "openWorldHint": False},
        }

    def call(self, arguments: Json, headers: Headers, log: Log) -> Json:
        """The result of `tools/call`."""
        if log.shows("debug"):
            from mcpenv.model.masking import mask_argument

            log.write("debug", f"{self.name} arguments: {mask_argument(json.dumps(arguments)[:_LONGEST_LOGGED])}")
        try:
            # Paths and variables can hold bytes that are not UTF-8, and clients reject the escapes for those.
            text = json.dumps(self._answer(arguments, headers), indent=2, ensure_ascii=False)
            text = text.encode(errors="replace").decode()
        except Exception as error:
            # The text of an error that is not ours may quote a value.
            text = str(error) if isinstance(error, McpenvError) else f"internal error ({type(error).__name__})"
            log.write("error", f"{self.name}: {text}")
            return error_result(text)
        reply = json.loads(text)
        log.write("debug", f"{self.name} reply: {json.dumps(reply)}")
        return {"content": [{"type": "text", "text": text}], "structuredContent": reply}


def error_result(text: str) -> Json:
    return {"content": [{"type": "text", "text": text}], "isError": True}


def object_schema(required: Json, optional: Json | None = None) -> Json:
    """The JSON Schema of an object with these properties."""
    schema = {"type": "object", "properties": required | (optional or {})}
    return schema | {"required": list(required)} if required else schema
