"""A JSON Schema of problems, assignments and courses, from the keys that the loader takes."""

import json
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

from ae_cli.autoencoder import CATALOGUE
from ae_cli.graph.quantity import Quantity
from ae_cli.graph.shapes import Flag, Word
from ae_cli.graph.working import Detail
from ae_cli.problem import keys
from ae_cli.problem.assignment import ASSIGNMENT_KEYS
from ae_cli.problem.course import COURSE_KEYS
from ae_cli.problem.load import PART_KEYS, TOP_KEYS
from ae_cli.problem.notation import NAMES, OF_ONE_LAYER
from ae_cli.problem.page import PAPERS, READERS
from ae_cli.problem.parts import FORMAT, NO_VARIATION
from ae_cli.problem.posed import QUESTION_KEYS

Schema: TypeAlias = dict[str, Any]

_SCALAR = ["string", "number", "boolean", "null"]
_FLAG: Schema = {"enum": [True, False, "yes", "no", "true", "false", None]}
_TEXT: Schema = {"type": _SCALAR}
_ANY: Schema = {}


def _about(words: str, schema: Schema = _TEXT) -> Schema:
    return {"description": words, **schema}


def _mapping(properties: Mapping[str, Schema], others: Schema | bool = False) -> Schema:
    return {"type": ["object", "null"], "properties": dict(properties), "additionalProperties": others}


def _one_or_more(item: Schema) -> Schema:
    return {"anyOf": [item, {"type": "array", "items": item}]}


def _with_keys(keys: Iterable[str], known: Mapping[str, Schema]) -> Schema:
    return _mapping({key: known[key] for key in keys})


def _of_a_quantity(quantity: Quantity[Any]) -> Schema:
    assert quantity.shape
    words = f"{quantity.doc} It is {quantity.shape.description}."
    if isinstance(quantity.shape, Flag):
        return _about(words, _FLAG)
    if isinstance(quantity.shape, Word):
        typed = [json.loads(each) for each in quantity.shape.options if each.isdigit() or each == "false"]
        return _about(words, {"enum": [*quantity.shape.options, *typed, None]})
    return _about(words, _ANY)


def _quantities(quantities: Iterable[Quantity[Any]]) -> dict[str, Schema]:
    plain = [each for each in quantities if not each.index_letters]
    return {name: _of_a_quantity(each) for each in plain for name in (each.name, *each.spellings)}


def _page() -> Schema:
    known: dict[str, Schema] = {
        "detail": {"enum": [*Detail.__members__]},
        "paper": {"enum": [*PAPERS]},
        "places": {"type": "integer"},
    }
    return _mapping({key: _FLAG if read is keys.flag else known.get(key, _TEXT) for key, read in READERS.items()})


def _settings() -> dict[str, Schema]:
    conventions = _quantities([*CATALOGUE.conventions, *CATALOGUE.subject.also_conventions])
    return {
        "format": _about("The version of the file format.", {"enum": [*range(1, FORMAT + 1)]}),
        "macros": _about("LaTeX definitions, or {file: macros.tex}.", {"anyOf": [_TEXT, _mapping({"file": _TEXT})]}),
        "conventions": _about("Choices on which courses disagree.", _mapping(conventions)),
        "notation": _about(
            "The course's LaTeX for each quantity.",
            _mapping(dict.fromkeys(NAMES, _TEXT)) | {"patternProperties": {f"^{OF_ONE_LAYER}$": _TEXT}},
        ),
        "page": _about("What a key or a worksheet shows.", _page()),
        "precision": _about("How precise a student must be, as in `3 decimals`."),
        "tolerance": _about("A relative tolerance, or one for each question.", _ANY),
    }


def _problem() -> Schema:
    known = _settings() | {
        "id": _about("A name for it, which marks and variants go by."),
        "variant": _about("Written by `ae variants`.", _ANY),
        "title": _about("Its heading."),
        "statement": _about("What students read first: Markdown, with {{values}}."),
        "source": _about("Where it comes from. Only a key shows it."),
        "symbols": _about("Unknowns: a list, or a map from each to its kind or shape.", _ANY),
        "let": _about("Names of your own.", _mapping({}, True)),
        # Format 1 has the author's names there too.
        "given": _about("The quantities that are given.", _mapping(_quantities(CATALOGUE.quantities), True)),
        "find": _about("Addresses or formulas to ask for.", _ANY),
        "answers": _about("Printed answers, for `ae check`.", _mapping({}, True)),
        "solution": _about("Your own words, in place of the derived working."),
        "remarks": _about("What a key ends with."),
        "ask": _about("Your words for a question.", _ANY),
        "vary": _about("What variants draw anew, or `none`.", _ANY),
        "require": _about("Comparisons that every variant must meet.", _one_or_more(_TEXT)),
        "marks": _about("What each answer is worth.", _ANY),
        "show": _about("An address or a comparison that students are to show."),
        "steps": _about("Formulas that lead from its left side to its right.", _one_or_more(_ANY)),
        "options": _about("The choices.", _one_or_more(_TEXT)),
        "answer": _about("The right option, or a model answer.", _one_or_more(_TEXT)),
        "method": _about("More marks, for the working."),
        "space": _about("Room after it: `none`, `auto` or a length."),
    }
    questions = _one_or_more({"anyOf": [_TEXT, _with_keys(QUESTION_KEYS, known)]})
    known |= {
        "questions": _about("The questions, in order.", questions),
        "discuss": _about("Questions in words.", questions),
    }
    known["parts"] = _about("Parts, which inherit the givens.", _mapping({}, _with_keys(PART_KEYS, known)))
    return _with_keys(TOP_KEYS, known)


def _assignment() -> Schema:
    entry = {"anyOf": [{"type": "string"}, _mapping({"file": _TEXT, "vary": {"enum": [NO_VARIATION]}})]}
    known = _settings() | {
        "title": _about("The heading of its pages."),
        "due": _about("When it is due, in your own words."),
        "instructions": _about("What students read first."),
        "exam": _about("Lines for a name and an id, a grid of marks, and room to write.", _FLAG),
        "problems": _about("Their files, in order.", _one_or_more(entry)),
    }
    return _with_keys(ASSIGNMENT_KEYS, known) | {"required": ["problems"]}


def _course() -> Schema:
    notes = _about("Patterns for the files that `ae check --all` proofreads.", _one_or_more(_TEXT))
    return _with_keys(COURSE_KEYS, _settings() | {"name": _about("For the head of its pages."), "notes": notes})


def schema_text() -> str:
    kinds = {"problem": _problem(), "assignment": _assignment(), "course": _course()}
    head = {"$schema": "http://json-schema.org/draft-07/schema#", "title": "A problem, an assignment or a course of ae"}
    choice = [{"$ref": f"#/definitions/{name}"} for name in kinds]
    return json.dumps(head | {"anyOf": choice, "definitions": kinds}, indent=1)
