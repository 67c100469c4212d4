"""`node --env-file`: the files set what is not set yet."""

from __future__ import annotations

from mcpenv.model.value import Field
from mcpenv.wrappers import files, words
from mcpenv.wrappers.inside import Inside

_FILES = ("--env-file", "--env-file-if-exists")


def peel(inside: Inside, program: str, args: list[Field]) -> list[Field] | None:
    found, _ = words.options(args, (*_FILES, "-r", "--require", "--import", "--loader").__contains__)
    if inside.command is None or not words.has(found, *_FILES):
        return None
    inside.enter("node --env-file")
    inside.ended = True
    for flag, _, word in reversed(found):
        if flag in _FILES and word:
            files.fill_in(inside, files.read(inside, word, missing="error" if flag == _FILES[0] else None).values())
    return [inside.command, *args]
