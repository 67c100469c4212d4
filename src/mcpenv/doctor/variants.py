"""A server's entry with some changes, made in memory and predicted like any config."""

from __future__ import annotations

import threading
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from mcpenv.checking.findings import findings_in, is_ignored
from mcpenv.checking.observed import findings_with
from mcpenv.doctor.case import Predictor
from mcpenv.edit.formats.applying import apply
from mcpenv.edit.formats.editor import EditError
from mcpenv.model.evidence import Evidence
from mcpenv.model.finding import Finding
from mcpenv.model.fix import Fix
from mcpenv.model.forecast import Forecast
from mcpenv.model.prediction import Prediction
from mcpenv.model.trial import Trial
from mcpenv.predicting.arrival.whereabouts import Memo
from mcpenv.predicting.installed.package_code import memo_of_code

# Predictions share caches that are filled on demand, and servers are examined side by side.
PREDICTING = threading.Lock()


@dataclass(frozen=True)
class Remedy:
    """A trial, with the finding that proposed it."""

    finding: Finding
    trial: Trial


@dataclass(frozen=True)
class Variant:
    forecast: Forecast
    server: Prediction
    predicted: Sequence[Finding]  # what `check` finds in this server
    ignore: Collection[str] = ()
    remedies: tuple[Remedy, ...] = ()
    fix: Fix | None = None  # all of their edits, as one fix to the config on disk
    remembered: Memo = field(default_factory=memo_of_code)  # what no edit of a config changes

    def findings_with(self, evidence: Evidence) -> list[Finding]:
        with PREDICTING:
            found = findings_with(self.forecast, self.server, evidence, self.predicted, self.remembered)
        return [finding for finding in found if not is_ignored(finding, self.ignore)]


class Variants:
    """Makes the variants of one server. Each comes from the text that its fix would write."""

    def __init__(self, original: Variant, predictor: Predictor) -> None:
        self.original = original
        self._predictor = predictor

    def with_remedies(self, remedies: Sequence[Remedy]) -> Variant | None:
        """None where the edits cannot be made, or leave no such server."""
        original = self.original
        fixes = [remedy.trial.fix for remedy in remedies if remedy.trial.fix]
        if not fixes:
            return replace(original, remedies=tuple(remedies))
        document = fixes[0].document
        if any(fix.document.path != document.path for fix in fixes):
            return None
        if document.path == original.server.file:
            document = original.server.entry.document
        fix = Fix(document, *(change for fix in fixes for change in fix.changes), safe=False)
        with PREDICTING:
            try:
                text = apply(document, fix.changes)
            except EditError:
                return None
            forecast = self._predictor(original.forecast.host.with_files({document.path: text}))
            server = next(filter(self._is_same_server, forecast.servers), None)
            if server is None:
                return None
            findings = findings_in(forecast, ignore=original.ignore, remembered=original.remembered)
        predicted = [found for found in findings if found.prediction is server]
        return replace(
            original, forecast=forecast, server=server, predicted=predicted, remedies=tuple(remedies), fix=fix
        )

    def _is_same_server(self, other: Prediction) -> bool:
        server = self.original.server
        return other.in_use and (other.client, other.name) == (server.client, server.name)
