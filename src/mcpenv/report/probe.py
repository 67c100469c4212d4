"""What `probe` is about to run, and its verdicts, as text and as JSON."""

from __future__ import annotations

import shlex
from collections import Counter
from collections.abc import Iterator, Sequence

from mcpenv.model.forecast import Forecast
from mcpenv.model.masking import MASK, printable
from mcpenv.model.prediction import Prediction, shown_key
from mcpenv.model.value import Field
from mcpenv.model.verdict import VERDICTS, Probed
from mcpenv.report.context import environment_lines, nothing_lines
from mcpenv.report.json import Json, results_document
from mcpenv.report.style import Style, columns, count

_COLOURS = {"ok": "green", "skipped": "dim"}
_INDENT = " " * 11


def render_plan(servers: Sequence[Prediction], style: Style) -> str:
    """All that consent covers: each command or address, and the values that the config sends along."""
    lines = []
    for server in servers:
        lines.append(f"{style('bold', printable(server.name))} · {_whose(server)}")
        rows = [[label, printable(text)] for label, text in _plan_rows(server)]
        if any(MASK in text for _, text in rows):
            rows.append(["note", "what is masked is used as written: read the entry if you did not write it"])
        lines += columns(rows, indent="  ")
    return "\n".join(lines)


def render(results: Sequence[Probed], forecast: Forecast, style: Style) -> str:
    if not (results or forecast.errors):
        return "\n".join(map(printable, nothing_lines(forecast)))
    lines = [
        f"{style('red', 'error')}      {printable(f'{forecast.host.display(fault.file)}: {fault.message}')}"
        for fault in forecast.errors
    ]
    for probed in results:
        server, verdict = probed.server, style(_COLOURS.get(probed.verdict, "red"), probed.verdict.ljust(9))
        lines.append(f"{verdict}  {style('bold', printable(server.name))} · {_whose(server)}")
        lines.append(_INDENT + probed.message)
        lines += (f"{_INDENT}{style('blue', label)} {text}" for label, text in _details(probed))
    totals = Counter(probed.verdict for probed in results)
    tally = ", ".join(f"{totals[verdict]} {verdict}" for verdict in VERDICTS if totals[verdict])
    summary = f"{count(len(results), 'server')}: {tally}" if results else "no servers to probe"
    return "\n".join([*lines, "", *(style("dim", printable(line)) for line in environment_lines(forecast)), summary])


def document(results: Sequence[Probed], forecast: Forecast) -> Json:
    return results_document("servers", list(map(_entry, results)), forecast)


def _entry(probed: Probed) -> Json:
    server = probed.server
    return {
        "client": server.client,
        "name": server.name,
        "file": server.host.relative(server.file),
        "transport": server.transport,
        **{key: value for key, value in probed._asdict().items() if key != "server"},
        "findings": [{"rule": found.rule, "message": found.message, "help": found.help} for found in probed.findings],
    }


def _whose(server: Prediction) -> str:
    return printable(f"{server.title} · {server.host.display(server.file)}:{server.entry.line}")


def _plan_rows(server: Prediction) -> Iterator[tuple[str, str]]:
    if server.url:
        yield "contact", server.url.shown
    else:
        yield "run", shlex.join(word.shown for word in (server.command, *server.args) if word)
        if isinstance(server.cwd, Field):
            yield "in", server.cwd.shown
    values = server.headers if server.url else server.env
    own = {name: value for name, value in values.items() if value.kind in ("config", "file")}
    for index, (name, value) in enumerate(own.items()):
        yield "" if index else "with", f"{shown_key(name, value)} ({value.size}): {value.origin}"
    if inherited := sum(value.kind == "inherited" for value in values.values()):
        yield "" if own else "with", f"{count(inherited, 'variable')} from {server.host.source}"
    if server.approval:
        yield "note", server.approval


def _details(probed: Probed) -> Iterator[tuple[str, str]]:
    yield from (("stdout |", line) for line in probed.stdout)
    if probed.failed or probed.tools == 0:
        yield from (("stderr |", line) for line in probed.stderr)
    yield from (("= also:", printable(f"{finding.message} [{finding.rule}]")) for finding in probed.findings)
    if probed.help:
        yield "= help:", probed.help
