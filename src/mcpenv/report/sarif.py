"""Findings as a SARIF 2.1.0 log, for code scanning."""

from __future__ import annotations

from urllib.parse import quote

from mcpenv import __version__
from mcpenv.model.finding import Finding
from mcpenv.model.forecast import Forecast
from mcpenv.report.annotation import Annotation, annotate
from mcpenv.report.json import Json, dumps
from mcpenv.rules import RULES, page

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"


def render(findings: list[Finding], forecast: Forecast) -> str:
    driver = {"name": "mcpenv", "version": __version__, "rules": list(map(_rule, RULES))}
    results = list(map(_result, annotate(findings, forecast)))
    run = {"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": results}
    return dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]})


def _rule(name: str) -> Json:
    text = page(name)
    return {
        "id": name,
        "shortDescription": {"text": text.partition("\n")[0]},
        "help": {"text": text.partition("\n## ")[0].strip(), "markdown": text},
    }


def _result(annotation: Annotation) -> Json:
    finding = annotation.finding
    region = {"startLine": finding.line or 1, "startColumn": finding.column or 1}
    if annotation.end:
        region["endLine"], region["endColumn"] = annotation.end
    # SARIF reads [text](target) in a message as a link.
    text = "\n".join(annotation.lines).replace("](", "\\](")
    return {
        "ruleId": finding.rule,
        "ruleIndex": RULES.index(finding.rule),
        "level": finding.severity,
        "message": {"text": text},
        "locations": [{"physicalLocation": {"artifactLocation": _artifact(annotation), "region": region}}],
    }


def _artifact(annotation: Annotation) -> Json:
    if annotation.is_inside:
        return {"uri": quote(annotation.path, errors="surrogateescape"), "uriBaseId": "%SRCROOT%"}
    return {"uri": "file:///" + quote(annotation.path.lstrip("/"), safe="/:", errors="surrogateescape")}
