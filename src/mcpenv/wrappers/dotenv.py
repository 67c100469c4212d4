"""The programs called `dotenv`: npm's dotenv-cli, and python-dotenv's, which is told apart by its `run`."""

from __future__ import annotations

from mcpenv.model.placeholders import NAME
from mcpenv.model.value import Field, Value
from mcpenv.wrappers import files, words
from mcpenv.wrappers.filling import Filling, leave_to
from mcpenv.wrappers.inside import Inside


def peel(inside: Inside, program: str, args: list[Field]) -> list[Field] | None:
    found, inner = words.options(args, "-e -v -p -c -f --file".split().__contains__)
    inside.enter("dotenv")
    if words.starts_with(inner, "run"):
        own, inner = words.options(inner[1:], lambda flag: False)
        _load(
            inside, words.values(found, "-f", "--file")[-1:], override=not words.has(own, "--no-override"), stops=True
        )
        return inner
    if words.has(found, "-c", "-f"):  # a cascade of files, or Ruby's dotenv
        inside.may_add = "dotenv"
        return inner
    _load(inside, words.values(found, "-e"), override=words.has(found, "-o", "--override"), stops=False)
    if not words.has(found, "--no-expand"):
        _expand(inside)
    for word in words.values(found, "-v"):
        if setting := words.assignment(word):
            inside.env.put(*setting)
    return inner


def _load(inside: Inside, named: list[Field], *, override: bool, stops: bool) -> None:
    loaded = [files.read(inside, word, missing="error" if stops else "warning") for word in named]
    for file in loaded or [files.read_default(inside, inside.host.below(inside.folder, ".env"))]:
        if override:
            inside.env = inside.env.overlaid(file.values(expands=True))
        else:
            files.fill_in(inside, file.values(expands=True))


def _expand(inside: Inside) -> None:
    """dotenv-cli expands every variable, not only those of its files."""
    for name, value in inside.env.items():
        text = value.reveal_known()
        if "$" not in text:
            continue
        if not isinstance(value, Field):
            inside.env[name] = Value(text, value.kind, value.source, exact=False)
        # A value that names itself is never replaced by the file's.
        elif not any(reference.is_faulty and reference.name == name for reference in value.references):
            filled = Filling(inside, value, "dotenv").substitute(rf"(?<!\\)\$(?:({NAME})|\{{({NAME})\}})")
            leave_to(inside, value, text)
            inside.env[name] = filled.arriving_as(filled.reveal_known(), exact="$" not in filled.reveal_known())
