"""Marks that pasting or saving leaves in a file of any format, and that a parser's own message would not name."""

from __future__ import annotations


def slip_at(text: str, position: int) -> tuple[str, str] | None:
    """The cause and its cure, if one of those marks stands where parsing stopped."""
    culprit = text[position : position + 1]
    if text.startswith("```", position):
        return "a Markdown code fence stands here", "delete the lines that start with ```"
    if text.startswith("<<<<<<<", position):
        return "a merge conflict is marked here", "resolve the conflict"
    if culprit and culprit in "\u201c\u201d\u2018\u2019":
        return "a string is in typographic quotes", 'use straight double quotes (")'
    if culprit.isspace() and not culprit.isascii():
        return "a no-break or other special space stands here", "replace it with an ordinary space"
    if culprit == "\r" and not text.startswith("\r\n", position):
        return "a line ends in a carriage return alone", "save the file with LF or CRLF line ends"
    return None
