"""Putting a raw value into a message fails: in the source lint, in mypy, and when it runs."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

from mcpenv.text.message import joined, say
from mcpenv.text.output import write
from mcpenv.text.parts import Name
from tests.output_lint import complaints, literal_parameters
from tests.scratch import WINDOWS

ROOT = Path(__file__).parents[1]
SOURCE = ROOT / "src" / "mcpenv"
TREES = {path.relative_to(SOURCE).as_posix(): ast.parse(path.read_bytes()) for path in SOURCE.rglob("*.py")}
LITERALS = literal_parameters(TREES.values())

MISTYPED = """\
from mcpenv.text.errors import UsageError
from mcpenv.model.fix import Put
from mcpenv.text.message import say
from mcpenv.text.output import record, write
from mcpenv.model.value import Field
from mcpenv.rules.shared.subject import Subject

def leak(subject: Subject, field: Field) -> None:
    say("it is {}", field.reveal_known())
    subject.finding("error", field.reveal_known(), help=None)
    write(field.reveal_known())
    write(record(value=field.reveal_known()))
    UsageError(field.reveal_known())
    Put(field.node.route, field.shown)
"""


def test_the_source_is_clean():
    found = [f"{path}:{line}: {why}" for path, tree in TREES.items() for line, why in complaints(tree, path, LITERALS)]
    assert found == []


@pytest.mark.parametrize(
    "line",
    [
        'say(f"it is {value}")',
        "say(value)",
        'say("it is " + value)',
        'say("it is {}".format(value))',
        'say("{} and {}", name)',
        "joined(value, parts)",
        "counted(2, value)",
        "Name(field.reveal())",
        "Prose(field.reveal_known().strip())",
        'Prose(f"it is {value}")',
        "Message._of(value)",
    ],
)
def test_the_lint_refuses(line):
    assert list(complaints(ast.parse(line), "rules/new.py", LITERALS))


def test_mypy_refuses_a_string_for_a_message_and_a_message_in_a_fix(tmp_path):
    if WINDOWS:  # scripts/wine.py does not install it
        pytest.importorskip("mypy")
    (tmp_path / "leak.py").write_text(MISTYPED)
    command = [sys.executable, "-m", "mypy", "--cache-dir", ROOT / ".mypy_cache" / "leak", tmp_path / "leak.py"]
    said = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout
    assert [line for line in range(1, 15) if f"leak.py:{line}: error" in said] == [9, 10, 11, 12, 13, 14]


@pytest.mark.parametrize(
    "leak",
    [lambda: say("it is {}", "hunter2"), lambda: joined(", ", ["hunter2"]), lambda: write(["hunter2"])],
)
def test_a_string_is_refused_when_it_runs(leak, capsys):
    with pytest.raises(TypeError) as raised:
        leak()
    assert "hunter2" not in str(raised.value) + capsys.readouterr().out


def test_a_message_does_not_pass_for_text():
    with pytest.raises(TypeError):
        f"{Name('db')}"
    assert Name("db") != "db"
