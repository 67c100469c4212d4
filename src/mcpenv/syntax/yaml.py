"""YAML 1.2's core schema, as serde reads it: `no`, `010` and `1:30` are strings."""

from __future__ import annotations

import re
from typing import Any

import yaml

from mcpenv.model import limits
from mcpenv.model.document import Document, Route, Span, Spans
from mcpenv.model.errors import FileError
from mcpenv.syntax.depth import too_deep


class YamlDocument(Document):
    format = "yaml"

    def __init__(self, path: str, text: str) -> None:
        super().__init__(path, text)
        self._spans: dict[Route, Spans] = {(): Spans(None, Span(0, len(self.text)))}
        self._budget = limits.YAML_NODES
        try:
            self._refuse_deep_nesting()
            # Only the pure-Python loader gives exact offsets.
            root = yaml.compose(self.text, Loader=yaml.BaseLoader)
        except yaml.MarkedYAMLError as error:
            line, column = self.position(error.problem_mark.index if error.problem_mark else 0)
            # Its messages quote the text, which may be part of a secret.
            tab = "'\\t'" in (error.problem or "")
            cause = (
                "a tab is used for indentation"
                if tab
                else re.sub(r",? (but found|found)? ?['\"].*", "", error.problem or "")
            )
            raise FileError(path, f"not valid YAML: {cause}", line=line, column=column) from None
        except (yaml.YAMLError, ValueError, OverflowError):
            raise FileError(path, "not valid YAML: it holds a control character or a faulty escape") from None
        self.data = {} if root is None else self._build(root, ())

    def spans(self, route: Route) -> Spans:
        return self._spans[route]

    def _refuse_deep_nesting(self) -> None:
        depth = 0
        for event in yaml.parse(self.text, Loader=yaml.BaseLoader):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > limits.DEPTH:
                raise too_deep(self.path)

    def _build(self, node: yaml.Node, route: Route) -> Any:
        self._budget -= 1
        if self._budget < 0:
            raise FileError(self.path, f"its aliases unfold past mcpenv's limit of {limits.YAML_NODES:,} values")
        if len(route) > limits.DEPTH:
            raise too_deep(self.path)
        if isinstance(node, yaml.ScalarNode):
            return node.value if node.style else _plain_scalar(node.value)
        if isinstance(node, yaml.SequenceNode):
            return [self._member(None, item, (*route, index)) for index, item in enumerate(node.value)]
        pairs = ((key, value) for key, value in node.value if isinstance(key, yaml.ScalarNode))
        return {key.value: self._member(_span(key), value, (*route, key.value)) for key, value in pairs}

    def _member(self, key: Span | None, node: yaml.Node, route: Route) -> Any:
        self._spans[route] = Spans(key, _span(node))
        return self._build(node, route)


def _span(node: yaml.Node) -> Span:
    return Span(node.start_mark.index, node.end_mark.index)


def _plain_scalar(text: str) -> Any:
    if text in ("", "~", "null", "Null", "NULL"):
        return None
    if text in ("true", "True", "TRUE", "false", "False", "FALSE"):
        return text[0] in "tT"
    if re.fullmatch(r"[-+]?(?:0|[1-9]\d{0,30}|0x[0-9a-fA-F]{1,30}|0o[0-7]{1,30})", text, re.ASCII):
        return int(text, 0)
    if re.fullmatch(r"[-+]?(?:(?:\d++\.\d*+|\.\d++)(?:[eE][-+]?\d+)?|\d++[eE][-+]?\d+)", text, re.ASCII):
        return float(text)
    return text
