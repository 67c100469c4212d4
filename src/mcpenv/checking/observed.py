"""Runs the rules over evidence, so that one fault gives one finding, whether a config shows it, the output, or both."""

from __future__ import annotations

import re
from collections.abc import Sequence

from mcpenv.checking.findings import is_ignored
from mcpenv.checking.generated import point_to_originals
from mcpenv.clients import FALLBACK
from mcpenv.model import topic
from mcpenv.model.evidence import Evidence
from mcpenv.model.finding import Bisection, Finding
from mcpenv.model.forecast import Forecast
from mcpenv.model.host import Host
from mcpenv.model.prediction import Prediction
from mcpenv.model.trial import Trial
from mcpenv.predicting.arrival.whereabouts import Memo
from mcpenv.predicting.forecasting import predict
from mcpenv.predicting.recognising import identity_of
from mcpenv.rules import all_rules
from mcpenv.rules.output.findings import Fit
from mcpenv.rules.output.reading import OutputReading
from mcpenv.rules.shared.subject import Subject

_NEVER_A_CAUSE = ("secret", "access", "sharing", "consent")
_OF_A_VALUE = ("name", "placeholder", "value", "blank", "wrapper")


def findings_with(
    forecast: Forecast,
    server: Prediction | None,
    evidence: Evidence,
    static: Sequence[Finding] = (),
    remembered: Memo | None = None,
) -> list[Finding]:
    """All findings of one server, in the order in which their changes are worth trying.

    `static` are those that it has without evidence. Without a `server`, the text is judged by itself. `remembered` is
    as for `findings_in`.
    """
    if server is None:
        return _of_text_alone(evidence)
    seen, reading = _seen(forecast, server, evidence, remembered or {}, has_entry=True)
    if reading.has_failed or (reading.evidence.lacks_tools and _explains_no_tools(seen, static)):
        found = _of_failure(seen, static, reading)
    else:
        found = _of_working_server(seen, static, reading)
    settings = forecast.settings
    ignored = settings.ignore | settings.of(server.name).ignore
    kept = [finding for finding in found if not is_ignored(finding, ignored)]
    _leave_generated_entry(kept, forecast)
    return _each_trial_once(sorted(kept, key=_turn, reverse=True))


def _each_trial_once(findings: list[Finding]) -> list[Finding]:
    """Several lines, or several rules, may lead to the same change. A guess with nothing left to try goes."""
    tried: list[object] = []
    kept = []
    for finding in findings:
        new = []
        for trial in finding.trials:
            key = trial if isinstance(trial, Bisection) else (trial.fix and trial.fix.changes, trial.dummies)
            if key not in tried:
                tried.append(key)
                new.append(trial)
        if new or finding.basis == "predicted" or not finding.is_guess:
            kept.append(finding if len(new) == len(finding.trials) else finding.changed(trials=tuple(new)))
    return kept


def _seen(
    forecast: Forecast, server: Prediction, evidence: Evidence, remembered: Memo, *, has_entry: bool
) -> tuple[list[Finding], OutputReading]:
    """What each rule makes of the evidence, the best fit first."""
    identity, reading = identity_of(forecast, server), OutputReading(evidence)
    memo: Memo = {**remembered, "reading": reading}
    found: list[Finding] = []
    for rule in all_rules().values():
        if rule.check_evidence:
            subject = Subject(rule, identity, forecast.settings, memo, others=forecast.servers, has_entry=has_entry)
            found += rule.check_evidence(subject, evidence)
    return sorted(found, key=lambda finding: finding.rank, reverse=True), reading


def _of_text_alone(evidence: Evidence) -> list[Finding]:
    """The text may be from anybody's machine, so the rules get an empty entry on a host without files."""
    host = Host(environ={}, files={}, cwd="/")
    forecast = predict(FALLBACK, configs={"mcpServers": {"server": {}}}, host=host)
    seen, _ = _seen(forecast, forecast.servers[0], evidence, {}, has_entry=False)
    best = [finding for finding in seen if not finding.is_guess][:1]
    place = str(evidence.place or "")
    return [one.changed(prediction=None, node=None, value=None, trials=(), file=place, client="") for one in best]


def _explains_no_tools(seen: list[Finding], static: Sequence[Finding]) -> bool:
    """A server may rightly have no tools."""
    is_said = any(
        not finding.is_guess and finding.rank[0] >= Fit.VAGUE and finding.severity == "error" for finding in seen
    )
    return is_said or any(finding.concern == "arrival" and finding.severity != "note" for finding in static)


def _of_working_server(seen: list[Finding], static: Sequence[Finding], reading: OutputReading) -> list[Finding]:
    """What it complains of on the side is a note, since a tool that was not called may yet fail for it."""
    evidence = reading.evidence
    kept = [finding for finding in static if not (finding.is_guess and evidence.source == "launch")]
    if standing := [finding for finding in seen if finding.severity != "error"]:
        return _of_failure(standing, kept, reading)
    if reading.evidence.lacks_tools:
        return [*kept, *(finding.changed(is_guess=True) for finding in seen if finding.trials)]
    remarks = (one for one in seen if one.quoted and not one.is_guess and one.rank[0] >= Fit.STATED)
    remark = next(remarks, None)
    if remark is None or evidence.was_called or _partner(remark, kept, reading):
        return kept
    return [*kept, remark.changed(severity="note", blames=None, trials=())]


def _of_failure(seen: list[Finding], static: Sequence[Finding], reading: OutputReading) -> list[Finding]:
    """The best fit speaks. The others are guesses, which a trial may yet prove."""
    best = next((finding for finding in seen if not finding.is_guess), None)
    guesses = [finding.changed(is_guess=True) for finding in seen if finding is not best and finding.trials]
    if best and best.rank[0] >= Fit.STATED:  # then nothing is tried at random
        guesses = [guess for guess in guesses if guess.rank[0] > Fit.BLIND]
    partner = _partner(best, static, reading) if best else None
    if best is None:
        return [*map(_as_cause_of_no_tools, static), *guesses]
    is_our_call = reading.evidence.chose_call and reading.evidence.step == "tools/call"
    if is_our_call and partner is None and best.rank[0] == Fit.VAGUE and best.blames == "setting":
        best = best.changed(severity="note", blames=None)  # the tool may only want arguments
    others = [one for one in static if one is not partner and not _is_restated(one, best)]
    if partner is None:
        return [best, *others, *guesses]
    # A dummy proves the static finding's fault as well, whereas an edit goes with its own words.
    dummies = [trial for trial in best.trials if isinstance(trial, Trial) and not trial.fix]
    edits = tuple(trial for trial in best.trials if trial not in dummies)
    one = partner.changed(
        basis="observed",
        severity="error" if best.severity == "error" else partner.severity,
        quoted=best.quoted,
        blames="setting" if best.rank[0] <= Fit.VAGUE and partner.concern != "launch" else best.blames,
        rank=max(best.rank, (Fit.STATED, 0)),
        trials=(*_own_trial(partner), *dummies),
        is_guess=False,
    )
    return [one, *others, *([best.changed(trials=edits, is_guess=True)] if edits else []), *guesses]


def _as_cause_of_no_tools(finding: Finding) -> Finding:
    if finding.concern == "arrival" and finding.severity != "note":
        return finding.changed(basis="observed", blames="setting")
    return finding


def _own_trial(finding: Finding) -> list[Trial]:
    """A fix that makes a variable arrive hands the server a value that it did not have."""
    if finding.fix is None:
        return []
    passes = finding.variables if finding.concern in ("arrival", "wrapper") else ()
    return [Trial(finding.fix, passes=passes, is_asked_for=True)]


def _partner(best: Finding, static: Sequence[Finding], reading: OutputReading) -> Finding | None:
    """The static finding of the same fault, if its words go further back than the observed one's."""
    causes = [finding for finding in static if finding.concern not in _NEVER_A_CAUSE]
    problems = [finding for finding in causes if finding.severity != "note"]
    doubts = [one for one in causes if one not in problems and one.rule != best.rule and _may_be_promoted(one)]
    for finding in (*problems, *doubts):
        is_outdone = finding.is_symptom and finding.rule != best.rule and best.rank[0] == Fit.ROOT
        if _is_same_fault(finding, best) and not is_outdone:
            return finding
    if best.rank[0] > Fit.VAGUE:
        return None
    if named := next((finding for finding in problems if _is_spoken_of(finding, reading)), None):
        return named
    if best.rank[0] > Fit.UNKNOWN:
        return None
    if reading.evidence.stderr:
        problems = [finding for finding in problems if finding.severity == "error"]
    # Nothing says why it fails, and this says that it will.
    fatal = (finding for finding in problems if finding.concern in ("launch", "loading"))
    return next(fatal, None) if reading.evidence.source != "launch" else None


def _may_be_promoted(note: Finding) -> bool:
    return note.is_guess or note.concern in _OF_A_VALUE


def _is_same_fault(predicted: Finding, seen: Finding) -> bool:
    if predicted.about & seen.about or (predicted.value and topic.value(predicted.value) in seen.about):
        return True
    return predicted.rule == seen.rule and not (predicted.variables and seen.variables)


def _is_restated(predicted: Finding, seen: Finding) -> bool:
    if predicted.concern in _NEVER_A_CAUSE or seen.rank[0] <= Fit.VAGUE:
        return False
    return _is_same_fault(predicted, seen) and (predicted.severity == "note" or predicted.is_symptom)


def _is_spoken_of(finding: Finding, reading: OutputReading) -> bool:
    key = finding.value.key if finding.value and finding.value.role in ("env", "headers") else None
    names = filter(None, (finding.variable_name, key))
    return any(re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", reading.text) for name in names)


def _turn(finding: Finding) -> tuple[int, int]:
    """A static finding's own fix comes after what the output points to, and before blind guesses."""
    if finding.basis != "predicted":
        return finding.rank
    return (Fit.VAGUE, 0) if finding.severity == "note" else (Fit.STATED, -1)


def _leave_generated_entry(findings: list[Finding], forecast: Forecast) -> None:
    """An edit there would last only until the next run of the tool that writes it."""
    observed = [finding for finding in findings if finding.basis != "predicted"]
    for finding in observed:
        notes = finding.wording.notes
        point_to_originals([finding], forecast.host, forecast.settings)
        if finding.wording.notes != notes:
            finding.wording = finding.wording._replace(notes=tuple(dict.fromkeys(finding.wording.notes)))
            finding.trials = tuple(trial for trial in finding.trials if isinstance(trial, Trial) and not trial.fix)
