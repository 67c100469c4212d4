"""`env` and `cross-env`: variables set on the command line."""

from __future__ import annotations

from mcpenv.model.value import Field
from mcpenv.wrappers import words
from mcpenv.wrappers.filling import Filling, leave_to
from mcpenv.wrappers.inside import Barrier, Inside


def peel(inside: Inside, program: str, args: list[Field]) -> list[Field] | None:
    found, rest = words.options(args, "-u --unset -C --chdir -S --split-string -P -a --argv0".split().__contains__)
    inside.enter(program)
    for line in words.values(found, "-S", "--split-string"):
        inside.mark_evaluated(line)
        leave_to(inside, line, line.reveal_known())
        inside.may_add = "env -S"
        return []
    if words.has(found, "-i", "--ignore-environment") or words.starts_with(rest, "-"):
        barrier = Barrier("env -i starts from an empty environment", args[0], lambda name: ("remove the -i", None))
        inside.restrict(barrier, {})
        inside.may_add, rest = None, rest[words.starts_with(rest, "-") :]
    for word in words.values(found, "-u", "--unset"):
        name = word.reveal_known()
        kept, assumes = {key: value for key, value in inside.env.items() if key != name}, inside.env.assumes
        before = inside.barrier
        inside.restrict(Barrier("env -u removes it", word, lambda name: (f"remove -u {name}", None)), kept)
        inside.env.assumes, inside.barrier = assumes, before
        inside.read.add(name)
    for word in words.values(found, "-C", "--chdir"):
        inside.folder = inside.path_of(word)
    count = next((index for index, word in enumerate(rest) if "=" not in word.reveal_known()), len(rest))
    for word in rest[:count]:
        if program == "cross-env" and "$" in word.reveal_known():
            word = Filling(inside, word, program).substitute(r"\$(\w+)|\$\{(\w+)\}")
        if setting := words.assignment(word):
            inside.env.put(*setting)
        else:
            inside.may_add = program
    return rest[count:]
