"""Wrappers whose effect cannot be known from here: secret managers, other shells and ssh."""

from __future__ import annotations

from mcpenv.model import placeholders
from mcpenv.model.value import Field
from mcpenv.wrappers.filling import SHELL_FORMS, leave_to
from mcpenv.wrappers.inside import Inside

_POWERSHELL_FORMS = frozenset({placeholders.OTHER, placeholders.DOLLAR_ENV, placeholders.BARE, placeholders.BRACED})
_SHELLS = {"fish": SHELL_FORMS, "ssh": SHELL_FORMS, "pwsh": _POWERSHELL_FORMS, "powershell": _POWERSHELL_FORMS}


def peel(inside: Inside, program: str, args: list[Field]) -> list[Field] | None:
    inside.enter(program)
    inside.may_add = program
    if program not in _SHELLS:
        return next((args[index:] for index, word in enumerate(args, 1) if word.reveal_known() == "--"), [])
    for word in args:
        inside.mark_evaluated(word)
        leave_to(inside, word, word.reveal_known(), _SHELLS[program])
    inside.folder, inside.local = None, inside.local and program != "ssh"
    return []
