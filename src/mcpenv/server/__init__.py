"""Our MCP servers: the witness that a real client starts, and that reports what arrived.

Clients give up on slow servers, so the echo server's path (`echo`, `settings`, `log`, `tool`, `protocol`, `stdio`)
loads neither `typing` nor the SDK.
"""
