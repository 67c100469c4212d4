"""List your running clients and their servers: the names and lengths of what each server really received,
and where that differs from what its config would give it now.

examples:
  mcpenv ps                                                  every running client
  mcpenv ps --client codex --all                             with the inherited variables too
  mcpenv ps --pid 4242 --client python-sdk --config mcp.json  a client of your own
"""

from __future__ import annotations

import argparse
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from mcpenv.cli.options import add_selection
from mcpenv.model.host import Host
from mcpenv.model.masking import printable
from mcpenv.report.style import Style, columns, count

if TYPE_CHECKING:
    from mcpenv.live.census import ClientSeen, Difference, ServerSeen


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--pid", help="look only at this process and those below it")
    parser.add_argument("--all", action="store_true", help="list inherited and injected variables too")
    parser.add_argument("--headless", action="store_true", help="the clients run without a terminal")
    parser.add_argument("--format", choices=("text", "json"), default="text")
    add_selection(parser)


def run(options: argparse.Namespace) -> int:
    from mcpenv.live.census import census

    clients = census(Host(headless=options.headless), options.client or (), options.config or (), options.pid)
    differing = sum(_differs(seen) for client in clients for seen in client.servers)
    if options.format == "json":
        import json

        print(json.dumps({"schema": 1, "clients": list(map(_client_entry, clients))}, indent=2))
    else:
        style = Style(sys.stdout)
        for client in clients:
            print(*_client_lines(client, style, options.all), "", sep="\n")
        running = sum(seen.pid is not None for client in clients for seen in client.servers)
        summary = f"{count(len(clients), 'client')}, {count(running, 'running server')}, {differing} differing"
        print(summary if clients else "no client of yours is running")
    return 1 if differing or any(client.forecast.errors for client in clients) else 0


def _differs(seen: ServerSeen) -> bool:
    return any(difference.matters for difference in seen.differences)


def _client_entry(client: ClientSeen) -> dict[str, Any]:
    host = client.forecast.host
    servers = [
        {
            "name": seen.server.name,
            "file": host.relative(seen.server.file),
            "transport": seen.server.transport,
            "status": seen.server.status,
            "pid": seen.pid,
            "env": {name: received._asdict() for name, received in seen.env.items()},
            "differences": [difference._asdict() for difference in seen.differences],
        }
        for seen in client.servers
    ]
    return {
        "client": client.client,
        "pid": client.pid,
        "cwd": host.cwd,
        "servers": servers,
        "others": client.others,
        "errors": [{"file": host.relative(fault.file), "message": fault.message} for fault in client.forecast.errors],
    }


def _client_lines(client: ClientSeen, style: Style, everything: bool) -> Iterator[str]:
    host = client.forecast.host
    yield f"{style('bold', printable(client.client))} · {printable(f'{host.source} · {host.display(host.cwd)}')}"
    for fault in client.forecast.errors:
        yield f"  {style('red', 'error')}: {printable(f'{host.display(fault.file)}: {fault.message}')}"
    for seen in client.servers:
        yield f"  {style('bold', printable(seen.server.name))} · {_state(seen, style)}"
        if seen.pid:
            yield from _server_lines(seen, style, everything)
    if client.others:
        yield f"  in no config: {printable(', '.join(client.others))}"
    if any(map(_differs, client.servers)):
        yield f"  {style('blue', '= help:')} a server keeps what it was started with; restart it from the client"


def _state(seen: ServerSeen, style: Style) -> str:
    server = seen.server
    if seen.pid is None:
        absence = "not running" if server.transport == "stdio" else "remote, so there is no process to read"
        return absence + (f": {printable(server.reason)}" if server.reason else "")
    if _differs(seen):
        return f"process {seen.pid} · {style('red', 'differs')}"
    return f"process {seen.pid} · {style('green', 'its settings are as predicted' if seen.differences else 'as predicted')}"


def _server_lines(seen: ServerSeen, style: Style, everything: bool) -> Iterator[str]:
    listed = {name: received for name, received in seen.env.items() if everything or received.configured}
    differing = {difference.field for difference in seen.differences}
    rows = [
        [
            printable(name),
            _size(received.length) + (", unexpanded" if received.unexpanded else ""),
            "not as predicted" if f"env.{name}" in differing else printable(received.origin or ""),
        ]
        for name, received in listed.items()
    ]
    yield from columns(rows, indent="    ")
    if hidden := len(seen.env) - len(listed):
        yield f"    {'and ' * bool(listed)}{count(hidden, 'other variable')} (--all lists them)"
    minor = [difference for difference in seen.differences if not (difference.matters or everything)]
    for difference in seen.differences:
        if difference not in minor:
            yield f"    {style('red' if difference.matters else 'yellow', '!')} {_describe(difference)}"
    if minor:
        fields = ", ".join(difference.field.removeprefix("env.") for difference in minor)
        yield f"    {style('yellow', '!')} not set by the config, and not as predicted: {printable(fields)}"


def _describe(difference: Difference) -> str:
    predicted, received = _size(difference.predicted), _size(difference.received)
    other = "another value of " * (predicted == received)
    return f"{printable(difference.field)}: predicted {predicted}, received {other}{received}"


def _size(length: int | None) -> str:
    return "nothing" if length is None else count(length, "char") if length else "empty"
