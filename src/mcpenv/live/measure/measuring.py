"""Tries every fact on a client, and says of each whether the real program agrees with the prediction."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from mcpenv.clients.recipes import Recipe
from mcpenv.live.measure.comparing import Comparison, compare
from mcpenv.live.measure.delivery import Delivery, Difference
from mcpenv.live.measure.facts import Fact, experiments
from mcpenv.live.measure.lab import Run, laid_out
from mcpenv.live.measure.trial import Trial
from mcpenv.model.errors import McpenvError
from mcpenv.model.masking import mask_argument
from mcpenv.model.spelling import Spelling

_REST = Fact("launch", "anything else that a server receives", ())


class Mismatch(NamedTuple):
    """A difference in words that are fit to print."""

    field: str
    predicted: str
    observed: str


class Result(NamedTuple):
    """A fact agrees if it has no mismatch."""

    topic: str
    label: str
    mismatches: list[Mismatch]


class NoServerError(McpenvError):
    """The program started none of the servers, so nothing can be said of it."""

    def __init__(self, run: Run) -> None:
        end = "was still running at the timeout" if run.status is None else f"exited with status {run.status}"
        lines = [line.strip() for line in re.sub(r"\x1b\[[0-9;?]*[A-Za-z]", "", run.output).splitlines()]
        said = " | ".join(mask_argument(line)[:200] for line in [*filter(None, lines)][-3:])
        super().__init__(f"the program started no server and {end}" + (f"; its last words: {said}" if said else ""))


def measure(
    client: str,
    recipe: Recipe,
    spelling: Spelling,
    program: Sequence[str],
    *,
    timeout: float,
    progress: Callable[[int, int], object] = lambda done, total: None,
) -> list[Result]:
    """`client` is a name or a profile's path. Raises `NoServerError` if the first launch starts nothing."""
    results: list[Result] = []
    claimed: set[str] = set()
    strays: dict[str, Mismatch] = {}
    planned = list(experiments(recipe, spelling))
    for index, (trial, facts) in enumerate(planned):
        progress(index, len(planned))
        comparison = compare(trial, client, program, timeout=timeout)
        if index == 0 and not comparison.run.observed:
            raise NoServerError(comparison.run)
        by_fact: dict[Fact, list[Mismatch]] = {fact: [] for fact in facts}
        for difference in comparison.differences:
            mismatch = _described(difference, comparison)
            for fact in _owners(difference, facts):
                by_fact[fact].append(mismatch)
                claimed.add(difference.field)
            if not any(fact.covers(difference.server, difference.field) for fact in facts):
                strays.setdefault(difference.field, mismatch)
        results += (Result(fact.topic, fact.label, mismatches) for fact, mismatches in by_fact.items())
    # A variable that every server gets wrong is one fault, which its own fact has reported.
    rest = [mismatch for field, mismatch in strays.items() if not (field.startswith("env.") and field in claimed)]
    return [*results, Result(_REST.topic, _REST.label, rest)]


def installed_version(recipe: Recipe, spelling: Spelling, program: Sequence[str], *, timeout: float) -> str | None:
    if not recipe.version:
        return None
    with laid_out(Trial(recipe, spelling)) as lab:
        run = lab.launch([*program, *recipe.version], timeout=timeout)
    found = re.search(r"\b\d+(?:\.\d+){1,3}\b", run.output)
    return found[0] if found and run.status == 0 else None


def _owners(difference: Difference, facts: list[Fact]) -> Iterator[Fact]:
    """The first fact about a field; for a server that starts on one side only, every fact about that server."""
    for fact in facts:
        if fact.covers(difference.server, difference.field):
            yield fact
            if difference.field != "transport":
                return


def _described(difference: Difference, comparison: Comparison) -> Mismatch:
    def side(delivery: Delivery) -> str:
        if field == "transport":
            return f"starts ({delivery[field]})" if delivery else "does not start"
        if field not in delivery:
            return "absent"
        text = delivery[field]
        return "some value" if text is None else _shown(text, comparison.given)

    field = difference.field
    return Mismatch("server" if field == "transport" else field, side(difference.predicted), side(difference.observed))


def _shown(text: str, given: str) -> str:
    """Our dummies are shown. Other text may be a real secret that a wrapper or the client added."""
    if all(word in given for word in re.findall(r"\w+", text)):
        return f'"{text}"' if len(text) <= 200 else f"{len(text)} chars"
    return f"{len(text)} chars"
