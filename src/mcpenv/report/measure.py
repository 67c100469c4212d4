"""The facts that `measure` tried, as text and as JSON."""

from __future__ import annotations

from collections.abc import Iterator

from mcpenv.model.masking import printable
from mcpenv.model.measurement import Measurement, Result
from mcpenv.report.json import SCHEMA, Json
from mcpenv.report.style import Style, count

_MISMATCHES_SHOWN = 5


def render(measured: Measurement, style: Style, *, every_fact: bool = False) -> str:
    """Unless `every_fact`, the facts of a topic that agree share a line."""
    topics: dict[str, list[Result]] = {}
    for result in measured.results:
        topics.setdefault(result.topic, []).append(result)
    lines: list[str] = []
    for topic, results in topics.items():
        agreeing = [printable(result.label) for result in results if not result.mismatches]
        labels = agreeing if every_fact or len(agreeing) < 2 else [count(len(agreeing), "fact")]
        lines += (f"{style('green', 'agrees ')}  {topic}: {label}" for label in labels)
        for result in results:
            lines += _differing(result, style)
    return "\n".join([*lines, "", printable(_summary(measured))])


def document(measured: Measurement, profile: str | None) -> Json:
    facts = [
        {"topic": topic, "fact": label, "agrees": not found, "differences": [one._asdict() for one in found]}
        for topic, label, found in measured.results
    ]
    about = {"client": measured.client, "version": measured.version, "modelled": measured.modelled}
    return {"schema": SCHEMA, **about, "facts": facts, "profile": profile, "errors": []}


def failure(message: str) -> Json:
    about = dict.fromkeys(("client", "version", "modelled"))
    return {"schema": SCHEMA, **about, "facts": [], "profile": None, "errors": [{"message": message}]}


def _differing(result: Result, style: Style) -> Iterator[str]:
    mismatches = list(dict.fromkeys(result.mismatches))
    if mismatches:
        yield f"{style('red', 'differs')}  {result.topic}: {printable(result.label)}"
    for field, predicted, observed in mismatches[:_MISMATCHES_SHOWN]:
        yield printable(f"           {field}: predicted {predicted}, observed {observed}")
    if len(mismatches) > _MISMATCHES_SHOWN:
        yield f"           and {len(mismatches) - _MISMATCHES_SHOWN} more"


def _summary(measured: Measurement) -> str:
    total, differing = len(measured.results), len(measured.differing)
    verdict = f"differs on {differing} of {total} facts" if differing else f"agrees on all {total} facts"
    is_other = measured.modelled and measured.modelled != measured.version
    note = f"; the model is of {measured.modelled}" if is_other else ""
    return " ".join(filter(None, (measured.title, measured.version, verdict))) + note
