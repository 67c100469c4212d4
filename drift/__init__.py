"""Holds mcpenv's predictions against the real clients. Run it with `python -m drift`."""
