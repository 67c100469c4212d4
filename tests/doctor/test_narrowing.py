"""The fewest variables are found, within the launches that a search may spend."""

from itertools import combinations

import pytest

from mcpenv.doctor.narrowing import fewest

OTHERS = tuple(f"{first}{second}_SETTING" for first in "ABCEFGHIJK" for second in "XYZ")


def narrowed(names, works, launches=14):
    tried = []

    def cure_by(some):
        tried.append(some)
        return some if works(set(some)) else None

    cure = fewest(names, names, cure_by, lambda: len(tried) < launches)
    assert len(tried) <= launches
    return cure and set(cure)


@pytest.mark.parametrize("size", range(1, 7))
def test_any_set_is_found_exactly(size):
    names = OTHERS[:size]
    for wanted in (set(some) for count in range(1, size + 1) for some in combinations(names, count)):
        assert narrowed(names, wanted.issubset, launches=30) == wanted


def test_any_two_of_thirty_fit_the_budget():
    for wanted in map(set, combinations(OTHERS, 2)):
        assert narrowed(OTHERS, wanted.issubset) == wanted


def test_three_of_one_family_fit_the_budget_wherever_they_stand():
    family = ("DB_HOST", "DB_PASSWORD", "DB_USER")
    for place in range(len(OTHERS) + 1):
        assert narrowed((*OTHERS[:place], *family, *OTHERS[place:]), set(family).issubset) == set(family)


def test_a_name_that_only_undoes_another_is_left_out():
    def works(given):
        return "LANGUAGE" in given and ("HTTPS_PROXY" not in given or "NO_PROXY" in given)

    assert narrowed(("HTTPS_PROXY", "LANGUAGE", "NO_PROXY"), works) == {"LANGUAGE"}


def test_a_search_that_is_cut_short_gives_no_cure():
    assert narrowed(OTHERS, {OTHERS[-1]}.issubset, launches=3) is None
