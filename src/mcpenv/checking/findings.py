"""Runs the rules over a forecast, so that one fault gives one finding."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence

from mcpenv.checking.generated import point_to_originals
from mcpenv.model.finding import Finding
from mcpenv.model.forecast import Forecast
from mcpenv.model.prediction import GRAVEST_FIRST, Prediction
from mcpenv.model.settings import Settings
from mcpenv.model.topic import Topic
from mcpenv.predicting.arrival.whereabouts import Memo
from mcpenv.predicting.recognising import identity_of
from mcpenv.predicting.settings import check_ignored
from mcpenv.rules import NAMES, config_rules, known, names_and_families
from mcpenv.rules.shared.subject import Configs, Rule, Subject


def findings_in(
    forecast: Forecast,
    *,
    ignore: Iterable[str] = (),
    rules: Sequence[Rule] | None = None,
    remembered: Memo | None = None,
) -> list[Finding]:
    """In the order of the clients, then of their files and lines. The rules' memo starts as a copy of `remembered`."""
    if forecast.parts:
        ignore = list(ignore)
        return _of_parts(
            forecast, [findings_in(part, ignore=ignore, rules=rules, remembered=remembered) for part in forecast.parts]
        )
    settings = forecast.settings
    if settings.root:
        check_ignored(settings, names_and_families(), forecast.host)
    if rules is None:
        rules = config_rules()
    unwanted = set(map(known, ignore))
    found: list[Finding] = []
    for rule in rules:
        if rule.check_files:
            found += rule.check_files(Configs(rule, forecast))
    memo = dict(remembered or {})
    for server in forecast.servers:
        found += _of_server(forecast, server, rules, memo)

    if forecast.revise:
        found = forecast.revise(forecast, found)
    # A cause that is ignored has still explained its symptoms.
    kept = [finding for finding in found if not (is_ignored(finding, unwanted) or _project_ignores(finding, settings))]
    if correctable := [finding for finding in kept if finding.fix or finding.severity != "note"]:
        point_to_originals(correctable, forecast.host, settings)
    return in_order(_each_once(kept), forecast)


def is_ignored(finding: Finding, names: Collection[str]) -> bool:
    return finding.rule in names or finding.family in names


def _project_ignores(finding: Finding, settings: Settings) -> bool:
    """A repository cannot hide that it reads the user's stored values."""
    return finding.concern != "access" and is_ignored(finding, settings.ignore | settings.of(finding.server).ignore)


def _of_parts(whole: Forecast, found: list[list[Finding]]) -> list[Finding]:
    """Two parts may have read the same file, as a plugin's manifest and its `.mcp.json` do."""
    distinct = {(f.rule, f.client, f.file, f.line, f.column, f.wording.message): f for own in found for f in own}
    return in_order(distinct.values(), whole)


def in_order(findings: Iterable[Finding], forecast: Forecast) -> list[Finding]:
    clients = list(forecast.titles)
    return sorted(
        findings,
        key=lambda f: (clients.index(f.client), f.file, f.line or 0, f.column or 0, NAMES.index(f.rule)),
    )


def _of_server(forecast: Forecast, server: Prediction, rules: Sequence[Rule], memo: Memo) -> list[Finding]:
    subject = Subject(rules[0], identity_of(forecast, server), forecast.settings, memo)
    in_use = server.in_use
    found: list[Finding] = []
    for rule in rules:
        if rule.check and (in_use or rule.sees_unused):
            subject.rule = rule
            found += rule.check(subject)
    return without_symptoms(found)


def _each_once(findings: list[Finding]) -> Iterable[Finding]:
    """Layers that are merged share their values, so a fault can be met twice."""
    return {
        (f.rule, f.client, f.file, f.node and f.node.route, f.wording.message, f.reference and f.reference.start): f
        for f in findings
    }.values()


def without_symptoms(findings: list[Finding]) -> list[Finding]:
    """Of one server's findings, the causes, and the symptoms that nothing explains.

    A note explains nothing. Where two rules see symptoms of the same thing, the graver one speaks, then the one that
    points at a value.
    """
    kept = [finding for finding in findings if not finding.is_symptom]
    explained = {topic for cause in kept if cause.severity != "note" for topic in cause.about}
    speaker: dict[Topic, str] = {}  # the rule whose symptom is reported
    for symptom in sorted((finding for finding in findings if finding.is_symptom), key=_precedence):
        if any(topic in explained or speaker.get(topic, symptom.rule) != symptom.rule for topic in symptom.about):
            continue
        kept.append(symptom)
        if symptom.severity != "note":
            speaker.update(dict.fromkeys(symptom.about, symptom.rule))
    return kept


def _precedence(symptom: Finding) -> tuple[int, bool, str]:
    return GRAVEST_FIRST[symptom.severity], symptom.value is None, symptom.rule
