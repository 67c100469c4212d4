"""Launch each server with exactly what its client would give it, and name the boundary that fails:

  start      the program cannot be run, or the address cannot be reached
  handshake  it runs but does not speak MCP
  setting    a value is missing, empty or unexpanded, and the server shows it
  service    the values arrived as intended, and are refused

This runs the configs' commands and sends their secrets, so it shows what will run and asks first.

examples:
  mcpenv probe                         every server that the clients would start from here
  mcpenv probe db --call list_tables   is a setting missing, or does the service refuse?
  mcpenv probe --yes --format json     without asking, for a script
"""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from mcpenv.cli.options import add_host, add_selection, forecast_from
from mcpenv.model.errors import UsageError
from mcpenv.model.host import THIS_PLATFORM
from mcpenv.model.masking import mask_argument, mask_key, mask_name, printable
from mcpenv.report.style import Style, count

if TYPE_CHECKING:
    from mcpenv.model.prediction import Prediction
    from mcpenv.model.verdict import Probed


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("servers", nargs="*", metavar="SERVER", help="probe only these")
    parser.add_argument("-y", "--yes", action="store_true", help="launch without asking")
    parser.add_argument("--timeout", type=float, default=30, metavar="SECONDS", help="for each server (default: 30)")
    parser.add_argument(
        "--require", action="append", default=[], metavar="NAME", help="a variable that must arrive; repeatable"
    )
    parser.add_argument("--call", metavar="TOOL", help="call this tool once, on each server that lists it")
    parser.add_argument("--arguments", metavar="JSON", help="that call's arguments, as an object")
    parser.add_argument("--jobs", type=int, default=20, metavar="N", help="servers to probe at once (default: 20)")
    parser.add_argument("--format", choices=("text", "json"), default="text")
    add_selection(parser)
    add_host(parser)


def run(options: argparse.Namespace) -> int:
    from mcpenv.engine.checking import findings_in
    from mcpenv.live.probe.probing import Call, Plan, can_launch, probe
    from mcpenv.report import probe as report
    from mcpenv.report.json import dumps

    _validate(options)
    call = Call(options.call, _parse_arguments(options.arguments)) if options.call else None
    forecast = forecast_from(options)
    servers = [server for server in forecast.servers_named(options.servers) if server.status != "shadowed"]
    consented = options.yes or _ask([server for server in servers if can_launch(server)], options.call)
    plan = Plan(consented, options.timeout, options.jobs, call, options.require)
    try:
        results = probe(servers, findings_in(forecast), plan, _show_progress)
    finally:
        _show_progress([])
    if options.format == "json":
        print(dumps(report.document(results, forecast)))
    else:
        print(report.render(results, forecast, Style(sys.stdout)))
    if forecast.errors or any(probed.failed for probed in results):
        return 1
    if call:
        _insist_on_call(call.tool, results)
    return 0


def _validate(options: argparse.Namespace) -> None:
    if not 0 < options.timeout <= 86_400:
        raise UsageError("--timeout takes a number of seconds above 0, up to a day")
    if options.jobs < 1:
        raise UsageError("--jobs takes a number above 0")
    if options.arguments is not None and not options.call:
        raise UsageError("--arguments needs --call")
    if options.platform not in (None, THIS_PLATFORM):
        raise UsageError(f"probe launches servers on this machine, so it cannot apply --platform {options.platform}")
    for name in options.require:
        if not name or "=" in name or mask_key(name) != name:
            raise UsageError(f"--require takes a variable's name, not {mask_name(name)!r}")


def _parse_arguments(text: str | None) -> dict[str, Any]:
    import json

    with suppress(ValueError, RecursionError):
        if isinstance(arguments := json.loads(text or "{}"), dict):
            return arguments
    raise UsageError("""--arguments takes a JSON object, such as '{"limit": 1}'""")


def _ask(servers: Sequence[Prediction], tool: str | None) -> bool:
    from mcpenv.report.probe import render_plan

    if not servers:
        return False
    print(render_plan(servers, Style(sys.stderr)), end="\n\n", file=sys.stderr)
    if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        print("mcpenv: nothing was launched, since there is no terminal to ask on; pass --yes", file=sys.stderr)
        return False
    calling = f" and call {printable(tool)}" if tool else ""
    print(f"Probe {count(len(servers), 'server')} as shown{calling}? [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def _show_progress(waiting: Sequence[Prediction]) -> None:
    """One line on the terminal, rewritten in place; nothing left to wait for clears it."""
    if sys.stderr.isatty():
        import shutil

        width = shutil.get_terminal_size().columns - 1
        names = printable(", ".join(server.name for server in waiting))
        line = f"waiting for {count(len(waiting), 'server')}: {names}" if waiting else ""
        print(f"\r{line[:width]:{width}}\r", end="", file=sys.stderr, flush=True)


def _insist_on_call(tool: str, results: Sequence[Probed]) -> None:
    """A call that was never made must not pass for one that succeeded."""
    outcomes = {probed.call for probed in results} - {None}
    if "needs-input" in outcomes:
        raise UsageError(f"the tool {mask_argument(tool)!r} needs more input, so it proved nothing; see --arguments")
    if outcomes == {"not-listed"}:
        raise UsageError(f"no server that was probed lists a tool named {mask_argument(tool)!r}")
