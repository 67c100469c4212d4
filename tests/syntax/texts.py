"""Random data, written out as JSON, JSONC, TOML and YAML in the many ways that people write them."""

import itertools
import json
import re

KEYS = ["env", "args", "a", "b-c", "K_1", "two words", "dot.ted", "é", "7", "#k", 'q"k', "no", ""]
STRINGS = [
    *("", "x", "two words", "${V:-d}", "{env:V}", "C:\\new\\temp", 'say "hi"', "it's", "a # b", "// no", "/* no */"),
    *("[1, ]", "{,}", "a: b", "- x", "line\nbreak", "tab\t", "né 😀", "true", "010", "5", " pad ", "'''", "\x7f\x85"),
]
KINDS = ("json", "jsonc", "toml", "yaml")


def value(random, depth=3):
    roll = random.random()
    if depth and roll < 0.35:
        return table(random, depth - 1)
    if depth and roll < 0.55:
        return [value(random, depth - 1) for _ in range(random.randint(0, 3))]
    return random.choice(STRINGS) if roll < 0.85 else random.choice([0, 8080, -1, 1.5, True, False])


def table(random, depth=3, least=0):
    return {key: value(random, depth) for key in random.sample(KEYS, random.randint(least, 4))}


def routes(data, route=()):
    yield route, data
    members = data.items() if isinstance(data, dict) else enumerate(data) if isinstance(data, list) else ()
    for step, member in members:
        yield from routes(member, (*route, step))


def exactly(data):
    """Tells 1 from 1.0 and true, which == does not."""
    return json.dumps(data, sort_keys=True)


def format_of(kind):
    return kind.removesuffix("c")


class Writer:
    def __init__(self, random, kind):
        self.random, self.kind = random, kind
        self.unit = random.choice(["  ", "    "] + ["\t"] * (kind != "yaml"))
        self.numbers = itertools.count()

    def text(self, data):
        if self.kind == "toml":
            text = self.section(data, [])
        elif self.kind == "yaml":
            text = self.random.choice(["", "---\n"]) + (self.block(data, "") if data else "{}\n")
        else:
            text = self.own_line("") + self.flow(data, "") + self.comment() + "\n"
        text = text.rstrip("\n") if self.chance(0.2) and "|" not in text else text
        return "\ufeff" * self.chance(0.2) + (text.replace("\n", "\r\n") if self.chance(0.3) else text)

    def chance(self, share):
        return self.random.random() < share

    def comment(self):
        if self.kind == "json" or not self.chance(0.2):
            return ""
        note = f'note{next(self.numbers)}, "x]'
        return self.random.choice([f" // {note}", f" /* {note} */"]) if self.kind == "jsonc" else f" # {note}"

    def own_line(self, indent):
        comment = self.comment()
        return f"{indent}{comment[1:]}\n" if comment else "\n" * self.chance(0.1)

    def scalar(self, data):
        if isinstance(data, str) and self.kind in ("toml", "yaml") and self.chance(0.5):
            if self.kind == "yaml" and re.fullmatch(r"[a-z][a-z ]*[a-z]|x", data) and data != "true":
                return data
            if data.isprintable() and "'" not in data:
                return f"'{data}'"
        return json.dumps(data, ensure_ascii=False).replace("\x7f\x85", "\\u007f\\u0085")

    def key(self, name):
        bare = self.kind in ("toml", "yaml") and re.fullmatch(r"[\w-]+", name, re.ASCII) and self.chance(0.8)
        return name if bare else self.scalar(name)

    def pairs(self, data, indent, multiline, prefix=""):
        for name, member in data.items():
            if self.kind == "toml" and isinstance(member, dict) and member and self.chance(0.3):
                dot = self.random.choice([".", " . "])
                yield from self.pairs(member, indent, multiline, prefix + self.key(name) + dot)
            else:
                equals = " = " if self.kind == "toml" else ": "
                yield prefix + self.key(name) + equals + self.flow(member, indent, multiline)

    def flow(self, data, indent, multiline=True):
        if isinstance(data, str) and self.kind == "toml" and self.chance(0.1):
            return '"""\n' + json.dumps(data, ensure_ascii=False)[1:-1].replace("\x7f", "\\u007f") + '"""'
        if not isinstance(data, dict | list):
            return self.scalar(data)
        multiline = multiline and self.chance(0.65)
        inner = indent + self.unit
        if isinstance(data, dict):
            brackets, items = "{}", list(self.pairs(data, inner, multiline))
        else:
            brackets, items = "[]", [self.flow(item, inner, multiline) for item in data]
        trailing = "," * (self.kind != "json" and bool(items) and self.chance(0.3))
        if not multiline:
            pad = " " * self.chance(0.3)
            return brackets[0] + pad + self.random.choice([", ", ","]).join(items) + trailing + pad + brackets[1]
        commas = [","] * (len(items) - 1) + [trailing]
        lines = (f"{self.own_line(inner)}{inner}{i}{c}{self.comment()}\n" for i, c in zip(items, commas, strict=False))
        return f"{brackets[0]}{self.comment()}\n{''.join(lines)}{self.own_line(inner)}{indent}{brackets[1]}"

    def section(self, data, path, opening="["):
        below = {name: member for name, member in data.items() if _has_headers(member) and self.chance(0.6)}
        own = {name: member for name, member in data.items() if name not in below}
        text = ""
        if path and (own or not below or opening == "[[" or self.chance(0.3)):
            header = opening + ".".join(map(self.key, path)) + "]" * len(opening)
            text += self.own_line("") + header + self.comment() + "\n"
        text += "".join(self.own_line("") + pair + self.comment() + "\n" for pair in self.pairs(own, "", True))
        for name, member in below.items():
            for item in member if isinstance(member, list) else [member]:
                text += self.section(item, [*path, name], "[[" if isinstance(member, list) else "[")
        return text

    def block(self, data, indent):
        text = ""
        for name, member in data.items() if isinstance(data, dict) else ((None, item) for item in data):
            text += self.own_line(indent) + indent + ("-" if name is None else self.key(name) + ":")
            if member == "line\nbreak" and self.chance(0.5):
                text += f" |-{self.comment()}\n{indent}    line\n{indent}    break\n"
            elif not (member and isinstance(member, dict | list) and self.chance(0.75)):
                text += f" {self.flow(member, indent + self.unit)}{self.comment()}\n"
            elif name is None and (nested := self.block(member, indent + "  ").lstrip())[0] != "#":
                text += " " + nested
            else:
                level = name is not None and isinstance(member, list) and self.chance(0.5)
                text += self.comment() + "\n" + self.block(member, indent + self.unit * (not level))
        return text


def _has_headers(data):
    return isinstance(data, dict) or (isinstance(data, list) and data and all(isinstance(i, dict) for i in data))
