"""List the rules, or print one rule's page: what it finds, its symptoms, and a bad and a good example.

examples:
  mcpenv rules
  mcpenv rules guarded
"""

from __future__ import annotations

import argparse
import sys

from mcpenv.cli.options import complete_rules
from mcpenv.report.style import Style, columns
from mcpenv.rules import RULES, known, page


def add_arguments(parser: argparse.ArgumentParser) -> None:
    complete_rules(parser.add_argument("name", nargs="?", metavar="NAME"))
    parser.add_argument("--format", choices=("text", "json"), default="text")


def run(options: argparse.Namespace) -> int:
    pages = {name: page(name) for name in ([known(options.name)] if options.name else RULES)}
    summaries = {name: text.partition("\n")[0] for name, text in pages.items()}
    if options.format == "json":
        from mcpenv.report.json import SCHEMA, dumps

        rules = [{"name": name, "summary": summaries[name], "page": text} for name, text in pages.items()]
        print(dumps({"schema": SCHEMA, "rules": rules}))
    elif options.name:
        print(f"{Style(sys.stdout)('bold', f'# {options.name}')}\n\n{pages[options.name]}")
    else:
        print("\n".join(columns(list(summaries.items()))))
    return 0
