"""Lifts a server out of its client's syntax. It reads what is written, never what a variable or a file holds."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterable
from itertools import count
from typing import NamedTuple

from mcpenv.edit.translating.definition import (
    Definition,
    DefinitionPart,
    FolderPart,
    Slot,
    Template,
    VariablePart,
    folder_named,
    template_of,
)
from mcpenv.edit.translating.limits import keys_of, limits_in, other_filters_in, timeout_keys
from mcpenv.model.prediction import Prediction
from mcpenv.model.spelling import Spelling
from mcpenv.model.value import Field, Reference
from mcpenv.predicting.recognising import inside_of
from mcpenv.predicting.wrappers import Inside, after_mcpenv_run
from mcpenv.text import placeholders
from mcpenv.text.credentials import is_random
from mcpenv.text.message import Message, say
from mcpenv.text.parts import Name


class Lifted(NamedTuple):
    definition: Definition
    replaced: dict[Slot, Message]  # where a variable now stands for a prompt, a file or a setting: the sentence to say
    unread: list[str]  # the entry's other keys
    timeout_keys: list[str | None]  # its client's key for each of the timeouts
    pinned: list[Message]  # the placeholders that now stand as this machine's value

    def left_behind(self, target: Spelling) -> list[str]:
        """The entry's keys that this client has nothing for."""
        limits = self.definition.limits
        pairs = zip(self.timeout_keys, timeout_keys(target), (limits.start_seconds, limits.call_seconds), strict=True)
        return [*self.unread, *(key for key, twin, limit in pairs if key and not twin and limit is not None)]


def lift(server: Prediction, required: Iterable[str] = ()) -> Lifted:
    lifter = _Lifter(server)
    values: dict[Slot, Template] = {}
    positions = count()
    for field in server.fields:
        if field.role == "oauth" or (field.role == "env" and server.transport != "stdio"):
            continue
        slot = Slot(field.role, field.key if field.role in ("env", "headers") else "")
        is_listed_program = field.role == "command" and isinstance(field.node.route[-1], int)
        if field.role in server.spelling.read_by_shell and not is_listed_program:
            line = lifter.template(field, slot)
            is_late = slot in lifter.late
            lifter.late.discard(slot)  # each word gets a slot of its own
            for word in _shell_words(line):
                slot = Slot("args", str(next(positions))) if Slot("command") in values else Slot("command")
                values[slot] = word
                if is_late and any(isinstance(part, str) and any(placeholders.recognise(part)) for part in word):
                    lifter.late.add(slot)
            continue
        if field.role == "args":
            slot = Slot("args", str(next(positions)))
        match values.get(slot), lifter.template(field, slot):
            case (str(fixed),), (VariablePart(name, None),) if field.role == "headers":
                values[slot] = (VariablePart(name, fixed),)  # a fixed header stays while its variable is unset
            case _, template:
                values[slot] = template
    settled = (server.read_keys - {server.spelling.oauth}) | {server.spelling.name_key, *keys_of(server.spelling)}
    filters = other_filters_in(server.entry.data, server.spelling)
    settled |= set(filters)
    unread = [node.key for key, node in server.entry.members().items() if key not in settled and node.data != []]
    needs = tuple(name for name in _needs(lifter.inside, required) if Slot("env", name) not in values)
    limits = limits_in(server.entry.data, server.spelling)
    helper = server.helper.line.reveal_written() if server.helper else None
    late = frozenset(lifter.late)
    definition = Definition(server.name, server.transport, values, needs, late, limits, helper, filters)
    return Lifted(definition, lifter.replaced, unread, timeout_keys(server.spelling), lifter.pinned)


def _shell_words(template: Template) -> list[Template]:
    """The words that a shell makes of a text, without their quotes. A variable stays within its word."""
    others = iter([part for part in template if not isinstance(part, str)])
    try:
        words = shlex.split("".join(part if isinstance(part, str) else "\0" for part in template))
    except ValueError:
        return [template]
    pieces = (re.split("(\0)", word) for word in words)
    return [template_of(*(next(others, "") if piece == "\0" else piece for piece in word)) for word in pieces]


def _needs(inside: Inside, required: Iterable[str]) -> Iterable[str]:
    """The variables that the command line or the project asks for, and that only the client can give."""
    server = inside.server
    if server.transport != "stdio":
        return ()
    own = {name for name, value in inside.env.items() if value.kind != "inherited" and name not in server.parent}
    asked = [need.name for need in inside.needs if not isinstance(need.reference.variable, Field)]
    return dict.fromkeys(name for name in (*asked, *required) if name not in own)


class _Lifter:
    def __init__(self, server: Prediction) -> None:
        self._server = server
        self.inside = inside_of(server)
        self.replaced: dict[Slot, Message] = {}
        self.late: set[Slot] = set()
        self.pinned: list[Message] = []

    def template(self, field: Field, slot: Slot) -> Template:
        written = field.reveal_written()
        if field.by_name:
            scheme = "Bearer " if field.node.route[-1] == self._server.spelling.bearer else ""
            return template_of(scheme, VariablePart(field.references[0].name or ""))
        if written.startswith("~") and not field.reveal_known().startswith("~"):
            if (
                field.key in ("--secrets", "--env-file")
                and after_mcpenv_run(self._server).wrappers
                and not field.references
            ):
                return (written,)  # `mcpenv run` finds the home folder on every system
            return template_of(FolderPart("home"), written[1:])
        if not field.references and field.role not in self._server.spelling.read_by_shell:
            return template_of(field.reveal_known())  # without the client's own escapes
        parts: list[DefinitionPart] = []
        position = 0
        for found in field.references:
            if found.is_faulty and self.inside.fills(field, found):
                self.late.add(slot)
            elif found.text and found.start >= position and written.startswith(found.text, found.start):
                parts += self._unescaped(written[position : found.start], field), *self._meant(found, slot)
                position = found.end
        return template_of(*parts, self._unescaped(written[position:], field))

    def _unescaped(self, text: str, field: Field) -> str:
        escape = self._server.spelling.dollar
        return text.replace(escape, "$") if escape and field.role in ("env", "headers") else text

    def _meant(self, found: Reference, slot: Slot) -> Template:
        variable = found.variable
        if found.outcome == "foreign":
            return (found.text,)
        if isinstance(variable, Field):  # this client fills placeholders from the entry's own variables
            return self.template(variable, slot)
        if folder := next((folder_named(meant.name) for meant in placeholders.recognise(found.text)), None):
            return (folder,)
        if variable and variable.kind == "injected" and variable.exact:
            if len(variable.reveal_known()) > 1:  # more than a separator
                self.pinned.append(found.shown)
            return (variable.reveal_known(),)
        if found.text == self._server.spelling.project:
            return (".",)
        if found.name and placeholders.is_name(found.name):
            return (VariablePart(found.name, found.default),)
        name = self._name_for(found, slot)
        self.replaced[slot] = say("{} cannot be carried over; the variable {} takes its place", found.shown, Name(name))
        return (VariablePart(name),)

    def _name_for(self, found: Reference, slot: Slot) -> str:
        """A name for the variable that stands in for a prompt, a file or a setting."""
        if found.text.startswith("${input:"):
            words = [found.text.partition(":")[2][:-1]]
        elif slot.role == "env":
            words = [slot.key]
        elif slot.role == "headers":
            words = [self._server.name, slot.key]
        else:
            words = [self._server.name, slot.role, slot.key]
        label = " ".join(word for word in words if word and not is_random(word)) or "value"
        return re.sub(r"[\W_]+|^(?=\d)", "_", label, flags=re.ASCII).upper()
