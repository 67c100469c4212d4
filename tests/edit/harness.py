"""What must hold for every fix, whatever its rule and however its file is laid out."""

import re

from mcpenv.edit.fixing import plan
from mcpenv.edit.writing import write
from mcpenv.engine.checking import check
from mcpenv.syntax.parse import parse
from tests.syntax.texts import exactly

SECRET = "zq9Marked7Secret4Xy"


def confirm_fix(config, old, intended, *, rules, unsafe=False, env=None, platform=None):
    """Fix `config` with the text `old`. Its findings must be of these `rules`, and its data become `intended`."""
    path = config.scratch.write(config.path, old)
    host = config.scratch.host(env, platform=platform)

    def run_check(host):
        return check(config.given, clients=config.client, host=host)

    before = run_check(host)
    assert {finding.rule for finding in before if finding.fix} >= rules, before
    if unsafe:
        assert plan(run_check, host, unsafe=False).unsafe
    planned = plan(run_check, host, unsafe=unsafe)
    assert not planned.refused
    (rewrite,) = planned.rewrites
    write(rewrite)
    new = path.read_bytes().decode()

    old_document, new_document = (parse("f", text, config.spelling.format) for text in (old, new))
    assert exactly(new_document.data) == exactly(intended)
    after = run_check(host)
    assert not [finding for finding in after if finding.rule in rules or finding.fix]
    assert _faults(after) <= _faults(before), after
    assert new.count(SECRET) <= old.count(SECRET)
    _confirm_layout(old_document, new_document)
    assert not plan(run_check, host, unsafe=True).rewrites


def _faults(findings):
    return {(finding.rule, finding.server, finding.message) for finding in findings if finding.severity != "note"}


def _confirm_layout(old, new):
    assert new.bom == old.bom
    assert not re.search(r"(?<!\r)\n" if "\r\n" in old.text else r"\r", new.text)
    assert sorted(old.text[start:end] for start, end in old.comments) == sorted(
        new.text[start:end] for start, end in new.comments
    )
    kept = list(_kept(old.root, new.root))
    for one, other in kept:
        assert _written(other) == _written(one), one
    assert sorted(kept, key=lambda pair: pair[0].spans.value) == sorted(kept, key=lambda pair: pair[1].spans.value)


def _kept(old, new):
    """The scalars that stand at the same place with the same value."""
    if isinstance(old.data, dict):
        pairs = [(member, new.get(key)) for key, member in old.members().items() if new.get(key)]
    elif isinstance(old.data, list):
        pairs = zip(old.items(), new.items(), strict=True) if len(old.data) == len(new.items()) else ()
    else:
        pairs = ()
        yield from [(old, new)] * (exactly(old.data) == exactly(new.data))
    for pair in pairs:
        yield from _kept(*pair)


def _written(node):
    """The member's own text, and the indentation of its line."""
    text, (key, value) = node.document.text, node.spans
    start = (key or value).start
    return re.match(r"[ \t]*", text[text.rfind("\n", 0, start) + 1 :])[0], text[start : value.end]
