"""Narrows a cure by many variables down to those that it needs, in few launches."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

Cured = TypeVar("Cured")
Names = tuple[str, ...]


def fewest(
    names: Names, cure: Cured, cure_by: Callable[[Names], Cured | None], can_go_on: Callable[[], bool]
) -> Cured | None:
    """`cure` is that by all of `names`. None if the budget ends before the needed ones are found.

    Halving finds how many names, from the first on, it takes to cure. The last of those is needed, and the search goes
    on among the ones before it. A last pass drops those that turn out needless, as far as the budget goes.
    """
    needed: Names = ()
    count = len(names) // 2
    while names:
        too_few, enough = 0, len(names)
        while too_few < count < enough:
            if not can_go_on():
                return None
            if smaller := cure_by((*names[:count], *needed)):
                enough, cure = count, smaller
            else:
                too_few = count
            count = (too_few + enough) // 2
        found, names = names[too_few], names[:too_few]
        needed = (found, *needed)
        if names and not can_go_on():
            return None
        if names and (alone := cure_by(needed)):
            cure = alone
            break
        names, count = _kin_first(names, found)
    # A name may have been needed only to undo another that has gone since, as NO_PROXY undoes HTTPS_PROXY.
    for name in needed[1:]:
        rest = tuple(other for other in needed if other != name)
        if can_go_on() and (smaller := cure_by(rest)):
            needed, cure = rest, smaller
    return cure


def _kin_first(names: Names, found: str) -> tuple[Names, int]:
    """Where DB_USER is needed, so are often DB_HOST and DB_PASSWORD. Gives an order, and how many to try first."""
    kin = [name for name in reversed(names) if name.partition("_")[0] == found.partition("_")[0]]
    ordered = (*kin, *(name for name in names if name not in kin))
    return ordered, min(len(kin), 2, len(names) - 1) if kin else len(names) // 2
