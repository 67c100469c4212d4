"""`mcpenv run`, read with its own parser and filled by its own rules."""

from __future__ import annotations

from mcpenv.model.environment import Environment
from mcpenv.model.own_process import SHIELD
from mcpenv.model.value import Field, Outcome, Reference, Value
from mcpenv.predicting.wrappers import files, own_needs, words
from mcpenv.predicting.wrappers.causes import UnreadableFile
from mcpenv.predicting.wrappers.filling import Filling
from mcpenv.predicting.wrappers.inside import Inside, Possible
from mcpenv.runtime import run_command, secrets_file
from mcpenv.runtime.env_file import is_open
from mcpenv.text import placeholders
from mcpenv.text.errors import FileError
from mcpenv.text.message import say

_NAME = "mcpenv run"
_FORMS = (placeholders.BRACED, placeholders.DEFAULTED, placeholders.NESTED)


def peel(inside: Inside, program: str, args: list[Field]) -> list[Field] | None:
    if not words.starts_with(args, "run") or run_command.parse([word.reveal_known() for word in args[1:]]) is None:
        return None
    found, inner = words.options(args[1:], lambda flag: flag not in run_command.SWITCHES)
    inside.enter(_NAME)
    for name in list(filter(run_command.is_shielded, inside.env)):
        value, bare = inside.env.pop(name), name.removeprefix(SHIELD)
        inside.env.put(
            bare, words.derived(value, value.reveal_known(), key=bare) if isinstance(value, Field) else value
        )
    given = inside.env.overlaid()
    loaded: dict[str, Value] = {}
    for word in words.values(found, "--env-file"):
        inside.mark_evaluated(word)
        file = files.read(inside, word, home=True)
        values = file.values()
        files.report_misread(inside, file, values)
        loaded |= values
    for name, value in loaded.items():
        present = inside.env.get(inside.env.spelling(name))
        if _is_open(name, present):
            if isinstance(present, Field):
                inside.mark_filled(present, present.reveal_written())
            inside.env.put(name, value)
    secrets = _take_secrets(inside, found, args, given)
    for word in words.values(found, "--env"):
        if setting := words.assignment(word):
            inside.env.put(setting[0], _filled(inside, setting[1]))
    for word in words.values(found, "--require"):
        inside.need(word.reveal_known(), word, "required", _NAME, fatal=True)
    if not any(option.flag == run_command.VERBATIM for option in found):
        inner = [_filled(inside, word) for word in inner]
    for name, value in list(inside.env.items()):
        if isinstance(value, Field):
            inside.env[name] = _with_secrets(value, secrets)
    return [_with_secrets(word, secrets) for word in inner]


def _is_open(name: str, present: Value | None) -> bool:
    return present is None or (present.exact and is_open(name, present.reveal()))


def _take_secrets(
    inside: Inside, found: list[words.FieldOption], args: list[Field], given: Environment
) -> dict[str, Value]:
    """The stored values. Those that no mark asks for are set as variables. `given` is what `run` was started with."""
    paths, named = words.values(found, "--secrets"), words.values(found, "--keyring")
    holders = (*args, *inside.env.values()) if paths or named else ()
    marked = {name for holder in holders for name in secrets_file.marked_names(holder.reveal_known())}
    only_marks = words.has(found, run_command.ONLY_MARKS)
    if only_marks:
        named = [word for word in named if word.reveal_known().partition("=")[0] in marked]
        paths = paths if len(named) < len(marked) else []
    secrets = _read_secrets(inside, paths)
    inside.stored += secrets.values()
    secrets |= _read_keychain(inside, named)
    texts = map(Field.reveal_known, named)
    chosen = {text.partition("=")[0] for text in texts if f"={secrets_file.KEYCHAIN_ROOT}" not in text}
    for name, value in secrets.items():
        is_free = name in chosen or _is_open(name, given.get(given.spelling(name)))
        if is_free and not (only_marks or name in marked):
            inside.env.put(name, value)
    return secrets


def _read_secrets(inside: Inside, paths: list[Field]) -> dict[str, Value]:
    secrets: dict[str, Value] = {}
    for word in paths:
        inside.mark_evaluated(word)
        text = files.read_text(inside, word, "variables", missing="stops", home=True)
        if text is None:
            inside.may_add = say("the secrets file")
            continue
        try:
            stored = secrets_file.parse(word.reveal_known(), text)
        except FileError as error:
            inside.causes.append(UnreadableFile(word, _NAME, error, stops=True, is_relative=False))
            continue
        secrets |= {name: Value(value, "file", word.shown) for name, value in stored.items()}
    return secrets


def _with_secrets(word: Field, secrets: dict[str, Value]) -> Field:
    """The mark of a file that was not read stands for a value that is unknown."""
    names = secrets_file.marked_names(word.reveal_known())
    if not names:
        return word
    values = {name: secrets.get(name) or Value(None, "file", say("the stored secrets")) for name in names}
    references = list(word.references)
    for name, value in values.items():
        mark = secrets_file.mark(name)
        start = max(word.reveal_written().find(mark), 0)
        outcome: Outcome = "filled" if value.exact else "deferred"
        references.append(Reference(mark, start, None, outcome, variable=value, form=placeholders.SECRET))
    known = {name: value.reveal_known() for name, value in values.items() if value.exact}
    text = secrets_file.fill_marks(word.reveal_known(), known)
    return words.derived(word, text, references=tuple(references), exact=len(known) == len(values))


def _read_keychain(inside: Inside, named: list[Field]) -> dict[str, Value]:
    is_reachable = not named or own_needs.ask(inside, "keyring", named[0])
    source = say("the keychain")
    secrets: dict[str, Value] = {}
    for name, place in filter(None, map(words.assignment, named)):
        inside.keychain_places.append(place.reveal_known())
        supposed = inside.host.keychain.get(place.reveal_known())
        secrets[name] = Value(supposed, "file", source) if is_reachable else Possible(source)
    return secrets


def _filled(inside: Inside, word: Field) -> Field:
    text = word.reveal_known()
    if "${" not in text:
        return word
    filling = Filling(inside, word, _NAME, "nothing")
    for found in placeholders.recognise(text):
        if found.form in _FORMS and found.name:
            filling.take(text[found.start : found.end], found.name, found.default)

    def lookup(name: str) -> str | None:
        value = inside.find(name)
        filling.exact &= value is None or value.exact
        return value.reveal_known() if value else None

    return filling.result(run_command.fill(text, lookup, []) if filling.is_within_limit else "")
