"""Text to trees with spans. Knows nothing of MCP."""
