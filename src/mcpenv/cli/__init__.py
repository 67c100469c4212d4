"""The `mcpenv` command. Each subcommand is a module with `add_arguments` and `run`, loaded on use."""

from __future__ import annotations

import sys


def main(argv: list[str] | None = None) -> int:
    words = sys.argv[1:] if argv is None else argv
    from mcpenv.cli.dispatch import dispatch

    return dispatch(words)
