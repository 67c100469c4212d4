"""The `mcpenv` command. Each subcommand is a module with `add_arguments` and `run`, loaded on use."""

from __future__ import annotations

import sys


def main(argv: list[str] | None = None) -> int:
    words = sys.argv[1:] if argv is None else argv
    if words[:1] == ["run"]:
        # A client is waiting for its server, so argparse is loaded only for help or a faulty option.
        from mcpenv import launcher

        if launch := launcher.parse(words[1:]):
            return launcher.start(launch)
    from mcpenv.cli.dispatch import dispatch

    return dispatch(words)
