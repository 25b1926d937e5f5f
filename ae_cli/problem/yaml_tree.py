"""YAML as a tree of text, with positions. YAML's own numbers and booleans are never used."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import yaml

from ae_cli import limits
from ae_cli.errors import InputError, Place, blaming
from ae_cli.formula.literals import refuse_decimal_commas
from ae_cli.text import printable, quoted


@dataclass(slots=True)
class Span:
    place: Place
    start: int
    end: int
    column: int
    is_flow: bool = False


@dataclass(slots=True)
class Text(Span):
    text: str = ""


@dataclass(slots=True)
class Items(Span):
    items: list["Tree"] = field(default_factory=list)


@dataclass(slots=True)
class Fields(Span):
    pairs: list[tuple[Text, "Tree"]] = field(default_factory=list)


Tree: TypeAlias = Text | Items | Fields
_ENDS = (yaml.SequenceEndEvent, yaml.MappingEndEvent)

# Inside [...] and {...} YAML would cut `max(1, 2)` at its comma and choke on `repairs[1].D`. Those marks are swapped
# for stand-ins of the same length while YAML reads the text.
_HIDE = str.maketrans(",[]", "\ue000\ue001\ue002")
_SHOW = str.maketrans("\ue000\ue001\ue002", ",[]")
_INNERMOST = re.compile(r"""\([^()\n"'{}:#]*\)|(?<=[\w\ue002\ue004])\[[^\[\]\n"'{}:#]*\]""")


def _masked(source: str) -> str:
    for _ in range(limits.NESTING.most):
        source, count = _INNERMOST.subn(
            lambda match: match[0].translate(_HIDE).replace("(", "\ue003").replace(")", "\ue004"), source
        )
        if not count:
            break
    return source.replace("\ue003", "(").replace("\ue004", ")")


def read_yaml(source: str, file: str) -> Tree:
    masked = _masked(source)
    try:
        return _Builder(masked, file).document(yaml.parse(masked, yaml.CBaseLoader))
    except yaml.MarkedYAMLError as error:
        marks = [mark for mark in (error.problem_mark, error.context_mark) if mark]
        is_unclosed = "flow" in (error.context or "") or "quoted" in (error.context or "")
        line = min(marks[-1 if is_unclosed else 0].line, source.rstrip().count("\n")) + 1
        raise InputError(
            f"this is not YAML: {error.problem}; {_mend(error, source, line)}", Place(file, line)
        ) from None
    except yaml.reader.ReaderError as error:
        line = masked.encode()[: error.position].count(b"\n") + 1
        mend = "remove it, or save the file as UTF-8"
        raise InputError(f"there is a control character here; {mend}", Place(file, line)) from None


def _mend(error: yaml.MarkedYAMLError, source: str, line: int) -> str:
    if "\t" in source.split("\n")[line - 1]:
        return "indent with spaces, not tabs"
    if "\u00a0" in "".join(source.split("\n")[max(line - 2, 0) : line]):
        return "there is a no-break space here or just above, as pasted text has; type a plain space"
    if "escape" in (error.problem or ""):
        return "a backslash is an escape in double quotes, so put LaTeX in single quotes"
    return "check the indentation and brackets, and put quotes round text that has `: ` in it or goes on after `]`"


class _Builder:
    def __init__(self, source: str, file: str) -> None:
        self.source, self.file, self.count = source, file, 0
        self.anchors: dict[str, tuple[Tree, int, int]] = {}
        self.deepest = 0

    def document(self, events: Iterator[Any]) -> Tree:
        trees = [self.tree(next(events), events, 0) for event in events if isinstance(event, yaml.DocumentStartEvent)]
        trees = [tree for tree in trees if not isinstance(tree, Text) or tree.text]
        if len(trees) != 1:
            cause = "this file has a second document; give it a file of its own" if trees else "this file is empty"
            raise InputError(cause, trees[1].place if trees else Place(self.file))
        return trees[0]

    def tree(self, event: Any, events: Iterator[Any], depth: int) -> Tree:
        mark = event.start_mark
        place, before = Place(self.file, mark.line + 1), self.count
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise InputError(f"the alias {quoted('*' + str(event.anchor))} has no anchor before it; add one", place)
            tree, size, height = self.anchors[event.anchor]
            self.grow(size, depth + height, place)
            return tree
        outer_deepest, self.deepest = self.deepest, 0
        self.grow(1, depth, place)
        span = (place, mark.index, event.end_mark.index, mark.column)
        if isinstance(event, yaml.ScalarEvent):
            if event.style in ("|", ">"):
                span = (place._replace(line=place.line + 1), *span[1:])
            tree = Text(*span, text=printable(event.value.translate(_SHOW)).strip())
            self.grow(len(tree.text) // 20, depth, place)
        else:
            children = []
            while type(child := next(events)) not in _ENDS:
                children.append(self.tree(child, events, depth + 1))
            tree = self.collection(event, children, span)
            tree.is_flow = bool(event.flow_style)
            tree.end = child.end_mark.index if tree.is_flow else max(each.end for each in children)
        if event.anchor:
            self.anchors[event.anchor] = tree, self.count - before, self.deepest - depth
        self.deepest = max(self.deepest, outer_deepest)
        return tree

    def grow(self, size: int, depth: int, place: Place) -> None:
        self.count += size
        self.deepest = max(self.deepest, depth)
        limits.YAML_VALUES.enforce(self.count, place)
        limits.NESTING.enforce(depth, place)

    def collection(self, event: Any, children: list[Tree], span: tuple[Place, int, int, int]) -> Tree:
        if isinstance(event, yaml.SequenceStartEvent):
            if event.flow_style and children and all(isinstance(child, Text) for child in children):
                with blaming(span[0]):
                    refuse_decimal_commas(re.sub(r" #.*|\"[^\"]*\"", "", self.source[span[1] : children[-1].end]))
            return Items(*span, items=children)
        fields, lines = Fields(*span), dict[str, int]()
        for key, value in zip(children[::2], children[1::2], strict=True):
            if not isinstance(key, Text):
                raise InputError(
                    "a key must be a name; if this is text that starts with `{{`, put it in quotes", key.place
                )
            if key.text in lines:
                raise given_twice(key, lines[key.text])
            if event.flow_style and key.text.isdigit() and isinstance(value, Text) and not value.text:
                raise InputError(f"`,{key.text}` looks like a decimal comma; write decimals with a point", key.place)
            lines[key.text] = key.place.line
            fields.pairs.append((key, value))
        return fields


def given_twice(key: Text, first_line: int) -> InputError:
    return InputError(f"{quoted(key.text)} is given twice, here and on line {first_line}; remove one", key.place)
