"""Findings as GitHub Actions workflow commands, which annotate the lines of a pull request."""

from __future__ import annotations

from mcpenv.model.finding import Finding
from mcpenv.model.forecast import Forecast
from mcpenv.model.masking import printable
from mcpenv.report.annotation import Annotation, annotate

_COMMANDS = {"error": "error", "warning": "warning", "note": "notice"}
_IN_MESSAGE = str.maketrans({"%": "%25", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def render(findings: list[Finding], forecast: Forecast) -> str:
    return "\n".join(map(_command, annotate(findings, forecast)))


def _command(annotation: Annotation) -> str:
    finding = annotation.finding
    properties = {"file": annotation.path, "line": finding.line, "col": finding.column}
    # GitHub drops the columns of an annotation that spans lines.
    if annotation.end and annotation.end[0] == finding.line:
        properties["endColumn"] = annotation.end[1]
    properties["title"] = f"mcpenv {finding.rule}"
    given = (f"{key}={printable(str(value)).translate(_IN_PROPERTY)}" for key, value in properties.items() if value)
    message = "\n".join(annotation.lines).replace("::", ":\\:").translate(_IN_MESSAGE)
    return f"::{_COMMANDS[finding.severity]} {','.join(given)}::{message}"
