"""Finds the rule pages that fit a symptom."""

from __future__ import annotations

import math
import re
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from mcpenv import rules

_HEADING_WEIGHT = 4  # against 1 for the rest of a page
_WEAKEST_SHOWN = 1 / 3  # of the best score


class Heading(NamedTuple):
    name: str
    summary: str
    symptoms: str


def search(symptom: str) -> list[Heading]:
    """Best first. A term counts for more in a page's heading, and the fewer pages have it."""
    asked = _terms(symptom)
    matches: dict[Heading, dict[str, int]] = {}
    for name in rules.RULES:
        page = rules.page(name)
        heading = _heading(name, page)
        in_heading = asked & _terms(" ".join(heading))
        matches[heading] = dict.fromkeys(asked & _terms(page), 1) | dict.fromkeys(in_heading, _HEADING_WEIGHT)
    pages_with = Counter(term for weights in matches.values() for term in weights)
    scores = {
        heading: math.fsum(weight * math.log((len(matches) + 1) / pages_with[term]) for term, weight in weights.items())
        for heading, weights in matches.items()
    }
    floor = max(scores.values()) * _WEAKEST_SHOWN
    return sorted((heading for heading in scores if scores[heading] > floor), key=lambda heading: -scores[heading])


def _heading(name: str, page: str) -> Heading:
    symptoms = re.search(r"(?ms)^Symptoms:(.*?)(?:\n\n|\Z)", page)
    return Heading(name, page.partition("\n")[0], " ".join(symptoms[1].split()) if symptoms else "")


def _terms(text: str) -> set[str]:
    """Words without their endings, and pairs of them, so that "no tools" is more than "no" and "tools"."""
    words = [re.sub(r"(?<=\w{3})(?:ing|ed|s)$", "", word) for word in re.findall(r"[^\W_]+", text.lower())]
    return {*words, *map(" ".join, pairwise(words))}
