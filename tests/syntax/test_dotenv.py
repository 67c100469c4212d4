from random import Random

import pytest

from mcpenv.syntax import dotenv


def values(assignments):
    return {assignment.name: assignment.value for assignment in assignments}


@pytest.mark.parametrize(
    ("line", "value"),
    [
        ("B=${A}", "${A}"),
        ("B=a#b", "a"),
        ("B= a b  # c", "a b"),
        ("B=`a#b`", "a#b"),
        (r'B="a\tb\\c\nd"', "a\\tb\\\\c\nd"),
        (r"B='a\nb'", r"a\nb"),
        (r'B="a\"b"', r"a\"b"),
        (r'B="C:\a#b\"', "C:\\a#b\\"),
        ("B: v", "v"),
        ('B="abc', '"abc'),
        ("\ufeffexport B = v", "v"),
        ("B=", ""),
        ('B="one\r\nC=two"', "one\nC=two"),
        ("B=1\r\nB=2", "2"),
        ("B=v\nhttps://example.com", "v"),
        ("\xa0B\xa0=\xa0'v'\xa0# c", "v"),
        ("B=v\ufeff", "v"),
        ('B=\n  "on the next line"', "on the next line"),
        ("B=1\rB='one\rtwo'", "one\ntwo"),
    ],
)
def test_the_npm_dialect(line, value):
    assert values(dotenv.parse(f"{line}\r\nZ=1\r\n")) == {"B": value, "Z": "1"}


def test_vscode_reads_line_by_line():
    assert values(dotenv.parse('B="one\nC=two"\n', multiline=False)) == {"B": '"one', "C": 'two"'}


def test_docker_keeps_everything_after_the_equals_sign():
    text = '\ufeffA="north east" # c\r\n# B=1\n  C= x\nD\nE='
    assert values(dotenv.parse_docker(text)) == {"A": '"north east" # c', "C": " x", "E": ""}


@pytest.mark.parametrize(
    ("line", "value"),
    [
        ("export B = v # c", "v"),
        ("B=${A}$A-$HOME", "11-/h"),
        ("B=$A_B", "1_B"),
        ("B='${A}'", "${A}"),
        ('B="${A} \\$A\\n"', "1 $A\n"),
        ('B="one\ntwo"', "one\ntwo"),
        ("B=${NOPE:-d}", ""),
        ("B=a#b", "a#b"),
        ("B= # c", ""),
        ("B=two words", None),
    ],
)
def test_the_dotenvy_dialect(line, value):
    found = values(dotenv.parse_dotenvy(f"A=1\r\n{line}\r\nZ=1", {"HOME": "/h"}.get))
    assert (found.get("B"), found["Z"]) == (value, "1")


def test_dotenvy_skips_the_line_behind_a_bom_and_bounds_its_expansion():
    assert values(dotenv.parse_dotenvy("\ufeffA=1\nB=2", {}.get)) == {"B": "2"}
    with pytest.raises(OverflowError):
        dotenv.parse_dotenvy("A=x\n" + "A=$A$A\n" * 40, {}.get)


@pytest.mark.parametrize("parse", [dotenv.parse, dotenv.parse_docker, lambda text: dotenv.parse_dotenvy(text, {}.get)])
def test_lines_and_offsets_point_at_the_value(parse):
    random = Random(0)
    for _ in range(500):
        text = "".join(random.choices(["\nA=", "\r\nB = ", *"\"'`\\#$ x\n", "${", "}"], k=12))
        for found in parse(text):
            before = text[: found.start].rstrip()
            assert found.line == before.count("\n") + 1
            assert before.endswith("=")
            assert found.start <= found.end <= len(text)
