"""A variant as an ordinary problem file."""

import random
import re
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any, TypeAlias
from urllib.parse import unquote

import yaml

from ae_cli.formula import syntax
from ae_cli.formula.printed import as_node
from ae_cli.formula.syntax import Constant, Listing, Node, Structure
from ae_cli.graph.own import OWN
from ae_cli.graph.quantity import Convention, Key
from ae_cli.problem import keys
from ae_cli.problem.issued import options_in_place
from ae_cli.problem.labels import Numbering
from ae_cli.problem.parts import FORMAT, Discussion, Part, Problem, Variant
from ae_cli.problem.yaml_tree import NULLS, Items, Text, Tree

Plain: TypeAlias = "str | list[Plain] | dict[str, Plain] | None"

_SPEAKS_OF_THE_OTHERS = re.compile(r"(?i)\b(all|none|both|neither|any) of (the above|these|them)\b")
_NAMES_LETTERS = re.compile(r"(?i)^(both |only )?\(?[a-z]\)?(, \(?[a-z]\)?)*,? (and|or) \(?[a-z]\)?\.?$")
_IMAGE = re.compile(r"(\]\(\s*)(<[^<>\n]*>|(?:[^\s()]|\([^\s()]*\))+)")
_DROPPED = ("format", "id", "variant", "macros", "conventions", "let", "given", "vary", "require", "answers", "parts")
_BEFORE_THE_GIVENS = ("title", "source", "statement", "symbols")


def _plain_tree(tree: Tree) -> Plain:
    if isinstance(tree, Text):
        return None if tree.is_null else tree.text
    if isinstance(tree, Items):
        return [*map(_plain_tree, tree.items)]
    return {key.text: _plain_tree(value) for key, value in tree.pairs}


def plain_node(node: Node) -> Plain:
    match node:
        case Constant(value):
            return plain_node(as_node(value))
        case Listing(items):
            return [*map(plain_node, items)]
        case Structure(fields):
            return {name: plain_node(value) for name, value in fields.items()}
    return syntax.source(node)


def _shuffled(discussion: Discussion, tree: Tree, draw: random.Random, issued: Sequence[str]) -> Plain:
    """An option that speaks of the others, such as `all of the above`, stays where it is."""
    item, texts = _plain_tree(tree), [option.text for option in discussion.options]
    if not texts or not isinstance(item, dict):
        return item
    is_fixed = any(map(_NAMES_LETTERS.search, texts))
    free = [at for at, text in enumerate(texts) if not (is_fixed or _SPEAKS_OF_THE_OTHERS.search(text))]
    moves = dict(zip(free, draw.sample(free, len(free)), strict=True))
    order = options_in_place([texts[moves.get(at, at)] for at in range(len(texts))], issued)
    options: Plain = [*order]
    return {name: options if name.casefold() == "options" else value for name, value in item.items()}


def _discussions(problem: Problem | None, part: str) -> list[Discussion]:
    if problem is None:
        return []
    return [each for other in problem.parts if other.name == part for each in other.discuss]


def _heading(key: Key) -> str:
    if isinstance(key.quantity, Convention):
        return "conventions"
    return "let" if key.quantity.family is OWN else "given"


def _section(
    problem: Problem,
    part: Part,
    origin: Variant,
    drawn: Mapping[Key, Node],
    answers: Mapping[str, Plain],
    issued: Problem | None,
) -> dict[str, Plain]:
    section = {name: _plain_tree(tree) for name, tree in part.fields.items() if name not in _DROPPED}
    if any(each.options for each in part.discuss):
        earlier = _discussions(issued, part.name)
        before = {each.id: [option.text for option in each.options] for each in earlier}
        if len(earlier) == len(part.discuss):
            # One that stands where another stood may be that one renamed.
            gone = before.keys() - {each.id for each in part.discuss}
            before = {
                new.id: before[old.id] for old, new in zip(earlier, part.discuss, strict=True) if old.id in gone
            } | before
        shuffled = {
            posed.tree: _shuffled(
                each,
                posed.tree,
                random.Random(str((origin.seed, origin.student.id, problem.id, part.name, each.id))),
                before.get(each.id, ()),
            )
            for posed in part.posed
            if (each := posed.discussion)
        }
        for name in {"questions", "discuss"} & section.keys():
            section[name] = [shuffled.get(tree) or _plain_tree(tree) for tree in keys.items(part.fields[name])]
    stated: dict[str, dict[str, Plain]] = {"conventions": {}, "let": {}, "given": {}}
    setup = problem.setups[part.name]
    for key, given in setup.givens.items():
        if not given.inherited:
            # Data from a CSV file are written in, so that the variant stands alone.
            stated[_heading(key)][key.local_address] = plain_node(drawn.get(key, given.node))
    stated["given"] = dict.fromkeys(sorted(setup.withdrawn)) | stated["given"]
    words = {name: value for name, value in section.items() if name in _BEFORE_THE_GIVENS}
    return _filled(words | stated | section | {"answers": dict(answers)})


def _filled(fields: Mapping[str, Plain]) -> dict[str, Plain]:
    return {name: value for name, value in fields.items() if value}


def whose_it_is(problem: Problem, origin: Variant, number: int, labels: Mapping[str, Numbering]) -> Plain:
    """What stands under `variant`. `labels` has any that are not those of the source."""
    handout = problem.handout
    assignment: dict[str, Plain] = {
        "path": origin.assignment,
        "title": handout.title and handout.title.text,
        "due": handout.due,
        "instructions": handout.instructions and handout.instructions.text,
        "exam": "true" if handout.is_exam else "",
    }
    return _filled(
        {
            "source": origin.source,
            "path": origin.path,
            "seed": origin.seed,
            "version" if origin.is_version else "student": origin.student.id,
            **origin.student.details,
            "number": str(number or ""),
            "labels": {address: str(label) for address, label in labels.items()},
            "course": handout.course,
            "assignment": _filled(assignment),
        }
    )


def variant_text(
    problem: Problem,
    origin: Variant,
    whose: Plain,
    drawn: Mapping[Key, Node],
    answers: Mapping[str, Mapping[str, Plain]],
    issued: Problem | None,
    images: Mapping[str, str],
) -> str:
    """`answers` holds each part's by address. `issued` is the student's earlier file, if they have one.
    `images` has the path that each image is to go by."""
    top, *rest = (_section(problem, part, origin, drawn, answers[part.name], issued) for part in problem.parts)
    document: dict[str, Plain] = {"format": str(FORMAT), "id": problem.id, "variant": whose, **top}
    if problem.macros.source:
        document["macros"] = problem.macros.source
    if rest:
        document["parts"] = {part.name: section for part, section in zip(problem.parts[1:], rest, strict=True)}
    events = [
        yaml.StreamStartEvent(),
        yaml.DocumentStartEvent(),
        *_events(_with_images_moved(document, images) if images else document),
        yaml.DocumentEndEvent(),
        yaml.StreamEndEvent(),
    ]
    text: str = yaml.emit(events, Dumper=yaml.CBaseDumper, allow_unicode=True, width=116)
    return text


def _with_images_moved(value: Plain, images: Mapping[str, str]) -> Plain:
    def moved(image: re.Match[str]) -> str:
        return image[1] + images.get(unquote(image[2].strip("<>")), image[2])

    if isinstance(value, dict):
        return {name: _with_images_moved(item, images) for name, item in value.items()}
    if isinstance(value, list):
        return [_with_images_moved(item, images) for item in value]
    return value and _IMAGE.sub(moved, value)


def _is_numbers(value: Plain) -> bool:
    return (isinstance(value, str) and "\n" not in value) or (isinstance(value, list) and all(map(_is_numbers, value)))


def _events(value: Plain, is_quoted: bool = False) -> list[Any]:
    if value is None:
        return [yaml.ScalarEvent(None, None, (True, True), "null")]
    if isinstance(value, str):
        quote = "'" if is_quoted or value in NULLS else ""
        return [yaml.ScalarEvent(None, None, (True, True), value, style="|" if "\n" in value else quote)]
    if isinstance(value, list):
        start = yaml.SequenceStartEvent(None, None, True, flow_style=_is_numbers(value))
        return [start, *chain.from_iterable(map(_events, value)), yaml.SequenceEndEvent()]
    events: list[Any] = [yaml.MappingStartEvent(None, None, True, flow_style=False)]
    for name, item in value.items():
        # Other YAML readers would take the id 007 for a number.
        events += _events(name) + _events(item, is_quoted=name in ("student", "version", "id_number", "canvas_id"))
    return [*events, yaml.MappingEndEvent()]
