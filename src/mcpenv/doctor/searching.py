"""Looks for the smallest change with which a failing server works."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from functools import partial
from typing import get_args

from mcpenv.doctor.bench import Bench, Observation
from mcpenv.doctor.narrowing import fewest
from mcpenv.doctor.variants import PREDICTING, Remedy
from mcpenv.model.evidence import Step
from mcpenv.model.finding import Bisection, Finding
from mcpenv.model.trial import Trial
from mcpenv.rules.output.findings import Fit

_LONGEST_CHAIN = 4
_STEPS = get_args(Step)


class Search:
    def __init__(self, bench: Bench, failing: Observation) -> None:
        self._bench = bench
        self._failing = failing
        self._followed: set[Hashable] = {failing.failure}
        self._starts: Observation | None = None
        self.moved_on: list[Observation] = []  # these failed in a new way

    def cure(self) -> Observation | None:
        """Failing that, a change with which it starts, though the tool that we chose to call then fails."""
        found = self._from(self._failing) or self._starts
        return found and self._without_needless(found)

    def evident_cure(self) -> Observation | None:
        """Tries only the first proposal, and only if it is an edit of the very field that the failure speaks of."""
        finding, trial = next(_proposals(self._failing), (None, None))
        if not (finding and isinstance(trial, Trial) and trial.fix) or finding.rank[0] < Fit.TIED:
            return None
        after = self._bench.experiment([Remedy(finding, trial)])
        return after if after and self._cures(after) and not after.launch.made_up else None

    def is_remedied(self, seen: Observation) -> bool:
        return self._cures(seen) or self._only_starts(seen)

    def _cures(self, seen: Observation) -> bool:
        """A warning beside the point, such as a banner on stdout, does not spoil a cure."""
        if _refuses_only_the_dummy(seen):
            return True
        if seen.evidence.lacks_tools and self._failing.evidence.lacks_tools:
            return False
        targeted = {remedy.finding.rule for remedy in seen.variant.remedies}
        if not self._failing.fails:
            targeted |= {finding.rule for finding in self._failing.problems}
        return not seen.fails and all(finding.rule not in targeted for finding in seen.problems)

    def _only_starts(self, seen: Observation) -> bool:
        evidence = seen.evidence
        return self._failing.evidence.step != "tools/call" and evidence.step == "tools/call" and evidence.chose_call

    @property
    def _can_go_on(self) -> bool:
        return self._bench.can_search and self._bench.can_show(self._failing)

    def _from(self, seen: Observation) -> Observation | None:
        for finding, trial in _proposals(seen):
            # A longer limit is proved by the slow launch itself, however long that took.
            if not (self._can_go_on or (seen.is_too_slow and not seen.variant.remedies)):
                break
            if self._is_outdone(finding, trial):
                continue
            if isinstance(trial, Bisection):
                after = self._bisect(seen, trial)
            else:
                after = self._bench.experiment([*seen.variant.remedies, Remedy(finding, trial)])
            if after and self._cures(after):
                return after
            if after and self._has_moved_on(seen, after) and (cure := self._follow(after)):
                return cure
        return None

    def _is_outdone(self, finding: Finding, trial: Trial | Bisection) -> bool:
        """Once a value of the user's is seen to matter, dummies for other names are not tried at a guess."""
        is_guessed_dummy = finding.is_guess and isinstance(trial, Trial) and not (trial.fix or trial.passes)
        return is_guessed_dummy and any(seen.launch.held_back for seen in self.moved_on)

    def _has_moved_on(self, before: Observation, after: Observation) -> bool:
        """As where a server asks for one variable at a time."""
        is_no_earlier = _STEPS.index(after.evidence.step) >= _STEPS.index(before.evidence.step)
        return is_no_earlier and after.failure not in self._followed

    def _follow(self, seen: Observation) -> Observation | None:
        self._followed.add(seen.failure)
        self.moved_on.append(seen)
        if self._starts is None and self._only_starts(seen):
            self._starts = seen
        return self._from(seen) if len(seen.variant.remedies) < _LONGEST_CHAIN else None

    def _bisect(self, seen: Observation, bisection: Bisection) -> Observation | None:
        """Real values and dummies are tried apart first, since a dummy may spoil what a real value cures."""
        real = tuple(filter(self._bench.safeguards.allows_real, bisection.names))
        groups = [real, bisection.names]
        if self._bench.may_spend_call and self._failing.evidence.step == "tools/call":
            # The first success is the last call, so there would be no narrowing down.
            groups = [(name,) for name in (*real, *bisection.names)]
        for names in dict.fromkeys(filter(None, groups)):
            if cure := self._cure_by(seen, bisection, names):
                return fewest(names, cure, partial(self._cure_by, seen, bisection), lambda: self._can_go_on)
        return None

    def _cure_by(self, seen: Observation, bisection: Bisection, names: tuple[str, ...]) -> Observation | None:
        with PREDICTING:
            finding = bisection.finding_for(tuple(sorted(names, key=bisection.names.index)))
        if finding is None:
            return None
        for trial in _trials_of(finding):
            if isinstance(trial, Trial) and self._can_go_on:
                after = self._bench.experiment([*seen.variant.remedies, Remedy(finding, trial)])
                if after and self.is_remedied(after):
                    return after
        return None

    def _without_needless(self, cure: Observation) -> Observation:
        """A step of a chain may have changed the error, and yet play no part in the cure."""
        for remedy in cure.variant.remedies[:-1]:
            if not self._can_go_on or self._bench.is_call_spent:
                break
            shorter = self._bench.experiment([other for other in cure.variant.remedies if other is not remedy])
            if shorter and self._cures(shorter):
                cure = shorter
        return cure


def _refuses_only_the_dummy(seen: Observation) -> bool:
    """The server no longer asks for the variable, and its service does not take the made-up value."""
    was_asked_for = not any(remedy.finding.is_guess for remedy in seen.variant.remedies)
    is_refusal = bool(seen.problems) and all(finding.blames == "service" for finding in seen.problems)
    return was_asked_for and is_refusal and bool(seen.launch.made_up) and not seen.launch.held_back


def _proposals(seen: Observation) -> Iterator[tuple[Finding, Trial | Bisection]]:
    """Past the first step, only what the new failure points to is followed."""
    for finding in seen.findings:
        if not (seen.variant.remedies and (finding.is_guess or finding.severity == "note")):
            yield from ((finding, trial) for trial in _trials_of(finding))


def _trials_of(finding: Finding) -> Sequence[Trial | Bisection]:
    if finding.trials or finding.fix is None:
        return finding.trials
    return [Trial(finding.fix)]
