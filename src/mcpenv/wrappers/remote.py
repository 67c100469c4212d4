"""`mcp-remote`: fills `${NAME}`, and no other form, in its headers and client information."""

from __future__ import annotations

import re

from mcpenv.model import placeholders
from mcpenv.model.fix import Fix, Put
from mcpenv.model.value import Field
from mcpenv.wrappers import words
from mcpenv.wrappers.filling import Filling
from mcpenv.wrappers.inside import Inside, Trouble


def peel(inside: Inside, program: str, args: list[Field]) -> list[Field] | None:
    if inside.command is None:
        return None
    inside.enter(program)
    inside.ended, inside.searchable = True, False
    inner = [inside.command]
    for word in args:
        flag = inner[-1].reveal_known()
        if flag == "--header":
            _check_header(inside, word)
        if flag in ("--header", "--static-oauth-client-info"):
            word = Filling(inside, word, program, "written").substitute(rf"\$\{{({placeholders.NAME})\}}")
        inner.append(word)
    return inner


def _check_header(inside: Inside, word: Field) -> None:
    text, server = word.reveal_known(), inside.server
    if word.exact and not inside.left_unfilled(word) and not re.fullmatch(r"[A-Za-z0-9_-]+:\s*.*", text):
        message = (
            f'mcp-remote ignores a --header that is not of the form Name:Value, so "{server.name}" does not get it'
        )
        inside.troubles.append(Trouble("wrapper-drops", "error", word, message, "write it as one argument, Name:Value"))
    for reference in word.references:
        name = reference.shown_name
        is_left = reference.is_faulty and reference.sent == "written" and reference.text in text
        # Where the entry sets the variable, only mcp-remote can fill it. Otherwise the client's own form is the cure.
        is_for_remote = name and (isinstance(inside.env.find(name), Field) or server.spelling.variable is None)
        if is_left and is_for_remote and reference.form != placeholders.BRACED:
            inside.mark_filled(word, reference.text)
            braced = f"${{{name}}}"
            mended = Put(word.node.route, word.reveal_written().replace(reference.text, braced))
            fix = Fix(word.node.document, mended, safe=reference.default is None) if words.is_item(word) else None
            message = (
                f'neither {server.title} nor mcp-remote fills {reference.shown} here, so "{server.name}" gets that text'
            )
            help = f"write {braced}, which mcp-remote fills from the entry's {server.spelling.env}"
            inside.troubles.append(Trouble("foreign-placeholder", "error", word, message, help, name, fix))
