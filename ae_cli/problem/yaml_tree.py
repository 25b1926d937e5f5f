"""YAML as a tree of text, with positions. YAML's own numbers and booleans are never used."""

import re
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import yaml

from ae_cli.formula.literals import TIGHT_COMMA, refuse_decimal_commas
from ae_cli.render.maths.symbols import COMMANDS, MARKS, OPERATORS
from ae_cli.support import limits
from ae_cli.support.errors import InputError, Place, blaming
from ae_cli.support.text import printable, quoted


@dataclass(slots=True, eq=False)
class Located:
    place: Place
    start: int
    end: int
    column: int
    is_flow: bool = False


@dataclass(slots=True, eq=False)
class Text(Located):
    text: str = ""
    is_null: bool = False


@dataclass(slots=True, eq=False)
class Items(Located):
    items: list["Tree"] = field(default_factory=list)


@dataclass(slots=True, eq=False)
class Fields(Located):
    pairs: list[tuple[Text, "Tree"]] = field(default_factory=list)
    """Those that `<<` merges in come last."""


Tree: TypeAlias = Text | Items | Fields
_ENDS = (yaml.SequenceEndEvent, yaml.MappingEndEvent)

# Inside [...] and {...} YAML would cut `max(1, 2)` at its comma and choke on `repairs[1].D`. Those marks are swapped
# for stand-ins of the same length while YAML reads the text.
_HIDE = str.maketrans(",[]", "\ue000\ue001\ue002")
_SHOW = str.maketrans("\ue000\ue001\ue002", ",[]")
_INNERMOST = re.compile(r"""\([^()\n"'{}:#]*\)|\[(?<=[\w\ue002\ue004]\[)[^\[\]\n"'{}:#]*\]""")


# Pasted text has these for spaces. Where one parts YAML's own marks it is a space, and elsewhere it is text.
_PASTED = "\u00a0\u2002\u2003\u2007\u2009\u202f\u3000"
_SPACING = re.compile(rf"(?m)(?:^|(?<=[-:,\[{{|>]))[ {_PASTED}]+|[ {_PASTED}]+(?=[#\r\n,\]}}]|\Z)")
NULLS = ("null", "Null", "NULL", "~")
_MERGE = "<<"
_ESCAPE = re.compile(r"\\(\\|[abefnrtvLNP][A-Za-z]+|_)")
_COMMON_COMMANDS = {*COMMANDS, *MARKS, *OPERATORS, "begin", "end", "frac", "text", "right", "not", "boldsymbol"}


def _masked(source: str) -> str:
    if not source.isascii():
        source = _SPACING.sub(lambda spaces: " " * len(spaces[0]), source)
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
        return _Builder(masked, file).document()
    except yaml.MarkedYAMLError as error:
        marks = [mark for mark in (error.problem_mark, error.context_mark) if mark]
        is_unclosed = "flow" in (error.context or "") or "quoted" in (error.context or "")
        line = min(marks[-1 if is_unclosed else 0].line, source.rstrip().count("\n")) + 1
        raise InputError(
            f"this is not YAML: {error.problem}", Place(file, line), hint=_hint(error, source, line)
        ) from None
    except yaml.reader.ReaderError as error:
        line = masked.encode()[: error.position].count(b"\n") + 1
        hint = "remove it, or save the file as UTF-8"
        raise InputError("there is a control character here", Place(file, line), hint=hint) from None


def _hint(error: yaml.MarkedYAMLError, source: str, line: int) -> str:
    if "\t" in source.split("\n")[line - 1]:
        return "indent with spaces, not tabs"
    if "escape" in (error.problem or ""):
        return "a backslash is an escape in double quotes, so put LaTeX in single quotes"
    return "check the indentation and brackets, and put quotes round text that has `: ` in it or goes on after `]`"


class _Builder:
    def __init__(self, source: str, file: str) -> None:
        self.source, self.file, self.count = source, file, 0
        self.next_event: Callable[[], Any] = yaml.CBaseLoader(source).get_event
        self.anchors: dict[str, tuple[Tree, int, int]] = {}
        self.deepest = 0
        self.place = Place(file)

    def document(self) -> Tree:
        events = iter(self.next_event, None)
        trees = [self.tree(self.next_event(), 0) for event in events if isinstance(event, yaml.DocumentStartEvent)]
        trees = [tree for tree in trees if not isinstance(tree, Text) or tree.text]
        if not trees:
            raise InputError("this file is empty", Place(self.file))
        if len(trees) > 1:
            raise InputError("this file has a second document", trees[1].place, hint="give it a file of its own")
        return trees[0]

    def tree(self, event: Any, depth: int) -> Tree:
        if event.start_mark.line + 1 != self.place.line:
            self.place = Place(self.file, event.start_mark.line + 1)
        read = self.scalar if type(event) is yaml.ScalarEvent else self.nested
        if not event.anchor:
            return read(event, depth)
        if isinstance(event, yaml.AliasEvent):
            return self.aliased(str(event.anchor), depth)
        before, outer_deepest, self.deepest = self.count, self.deepest, 0
        tree = read(event, depth)
        self.anchors[event.anchor] = tree, self.count - before, self.deepest - depth
        self.deepest = max(self.deepest, outer_deepest)
        return tree

    def aliased(self, anchor: str, depth: int) -> Tree:
        if anchor not in self.anchors:
            raise InputError(f"the alias {quoted('*' + anchor)} has no anchor before it", self.place, hint="add one")
        tree, size, height = self.anchors[anchor]
        self.grow(size, depth + height)
        return tree

    def scalar(self, event: Any, depth: int) -> Tree:
        place, mark, end, text = self.place, event.start_mark, event.end_mark.index, event.value
        if event.style == '"':
            _refuse_lost_backslash(self.source[mark.index : end], place)
        elif event.style in ("|", ">"):
            place = place._replace(line=place.line + 1)
        if not text.isprintable():
            text = printable(text if text.isascii() else text.translate(_SHOW))
        self.grow(1 + len(text) // 20, depth)
        shared = sys.intern(text.strip())  # A class's variants repeat nearly all of their text.
        return Text(place, mark.index, end, mark.column, False, shared, not event.style and text in NULLS)

    def nested(self, event: Any, depth: int) -> Tree:
        span = (self.place, event.start_mark.index, event.end_mark.index, event.start_mark.column)
        self.grow(1, depth)
        children = []
        while type(child := self.next_event()) not in _ENDS:
            children.append(self.tree(child, depth + 1))
        tree = self.collection(event, children, span)
        tree.is_flow = bool(event.flow_style)
        tree.end = child.end_mark.index if tree.is_flow else max(each.end for each in children)
        return tree

    def grow(self, size: int, depth: int) -> None:
        self.count += size
        if self.count > limits.YAML_VALUES.most:
            raise limits.YAML_VALUES.refusal(self.place)
        if depth > self.deepest:
            limits.NESTING.enforce(depth, self.place)
            self.deepest = depth

    def collection(self, event: Any, children: list[Tree], span: tuple[Place, int, int, int]) -> Tree:
        if isinstance(event, yaml.SequenceStartEvent):
            written = self.source[span[1] : children[-1].end] if event.flow_style and children else ""
            if TIGHT_COMMA.search(written) and all(isinstance(child, Text) for child in children):
                with blaming(span[0]):
                    refuse_decimal_commas(re.sub(r" #.*|\"[^\"]*\"", "", written))
            return Items(*span, items=children)
        fields, lines, merged = Fields(*span), dict[str, int](), list[tuple[Text, Tree]]()
        for key, value in zip(children[::2], children[1::2], strict=True):
            if not isinstance(key, Text):
                raise InputError(
                    "a key must be a name", key.place, hint="if this is text that starts with `{{`, put it in quotes"
                )
            if key.text in lines:
                raise given_twice(key, lines[key.text])
            if event.flow_style and key.text.isdigit() and isinstance(value, Text) and not value.text:
                hint = "write decimals with a point, and thousands with no separator"
                raise InputError(f"`,{key.text}` looks like a decimal comma", key.place, hint=hint)
            lines[key.text] = key.place.line
            if key.text == _MERGE:
                merged = _merged_pairs(value)
            else:
                fields.pairs.append((key, value))
        for key, value in merged:
            if key.text not in lines:
                lines[key.text] = key.place.line
                fields.pairs.append((key, value))
        return fields


def _merged_pairs(tree: Tree) -> list[tuple[Text, Tree]]:
    pairs = []
    for source in tree.items if isinstance(tree, Items) else [tree]:
        if not isinstance(source, Fields):
            raise InputError(
                "`<<` merges lines of `name: value`", tree.place, hint="point it at those, as in `<<: *model`"
            )
        pairs += source.pairs
    return pairs


def _refuse_lost_backslash(written: str, place: Place) -> None:
    """In double quotes YAML would read the start of \\theta as a tab, and of \\nabla as a new line."""
    knows_escapes = re.search(r"\\\\[A-Za-z]", written) is not None
    for escape in _ESCAPE.finditer(written):
        command, before = escape[1], written[: escape.start()]
        is_in_maths = before.count("$") % 2 == 1 or len(re.findall(r"\\\\[][()]", before)) % 2 == 1
        is_known = command in _COMMON_COMMANDS and len(command) > 2
        is_likely = is_in_maths and (command[0] != "n" or command in _COMMON_COMMANDS)
        is_displayed = written.count("$$", 0, escape.start()) % 2 == 1 and command[0] != "n"
        if command != "\\" and (is_known or ((is_likely or is_displayed) and not knows_escapes)):
            raise InputError(
                f"in double quotes the backslash of `\\{command}` is an escape, and would be lost",
                place._replace(line=place.line + written.count("\n", 0, escape.start())),
                hint="put the text in single quotes",
            )


def given_twice(key: Text, first_line: int) -> InputError:
    return InputError(f"{quoted(key.text)} is given twice, here and on line {first_line}", key.place, hint="remove one")
