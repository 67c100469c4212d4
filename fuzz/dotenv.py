"""dotenv: the common dialect gives the values of npm's dotenv, and every dialect's lines and offsets hold."""

from __future__ import annotations

from fuzz.oracle import ask
from mcpenv.syntax import dotenv

TOKENS = [
    *("\nA=", "\r\nB = ", "\nexport C=", "\nD: ", "\na.b-c=", "\n# c", " # c", "#", '"', "'", "`", '"x y"', "'x y'"),
    *("\\n", "\\r", '\\"', "\\\\", "${A}", "$B", "${", "=", "\n", "\r\n", "\r", "\t", "\xa0", "\ufeff", "é", "export "),
]


def hold(text: str) -> None:
    common = dotenv.parse(text)
    others = dotenv.parse(text, multiline=False), dotenv.parse_docker(text), dotenv.parse_dotenvy(text, {"A": "1"}.get)
    for assignments in (common, *others):
        for found in assignments:
            assert found.start <= found.end <= len(text)
            assert found.name in text.split("\n")[found.line - 1]
    assert {found.name: found.value for found in common} == ask("dotenv", text)
