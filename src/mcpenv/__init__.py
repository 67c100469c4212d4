"""Know exactly what each MCP server receives from each client, and why, without showing a secret."""

__version__ = "0.1.0"
