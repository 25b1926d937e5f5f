"""Reading a problem file: its keys, its parts and its questions."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from ae_cli.autoencoder import CATALOGUE
from ae_cli.formula import syntax
from ae_cli.formula.parser import NAME, parse
from ae_cli.formula.syntax import Address, Node, Segment
from ae_cli.graph.scope import TOP
from ae_cli.graph.setup import Setup
from ae_cli.lms.people import DETAILS, Person
from ae_cli.problem import format_1, keys
from ae_cli.problem.attachments import macros_of
from ae_cli.problem.declarations import Declared, all_that_is_read, declared_in, names_in
from ae_cli.problem.leeway import Strictness, amount_of, strictness_of
from ae_cli.problem.parts import FORMAT, Ask, Part, Printed, Problem, Variant
from ae_cli.problem.setups import setups_of
from ae_cli.problem.worded import discussion_of, prose_of, wordings_of
from ae_cli.problem.yaml_tree import Fields, Text, Tree, read_yaml
from ae_cli.support import limits
from ae_cli.support.errors import InputError, Place
from ae_cli.support.files import read_text
from ae_cli.support.text import printable, quoted, suggestion

PART_KEYS = (
    *("title", "statement", "source", "conventions", "symbols", "let", "given", "find", "answers", "discuss"),
    *("remarks", "ask", "vary", "require", "marks", "tolerance", "precision"),
)
TOP_KEYS = ("format", "id", "variant", "macros", *PART_KEYS, "parts")


def load(path: Path, find: Sequence[str] = ()) -> Problem:
    """`find` takes the place of every question in the file."""
    return read_problem(read_text(path, limits.PROBLEM_BYTES), path, find)


def read_problem(text: str, path: Path, find: Sequence[str] = ()) -> Problem:
    tree = read_yaml(text, printable(str(path)))
    if not isinstance(tree, Fields):
        raise InputError("a problem is lines of `key: value`, such as `given:` and `find:`", tree.place)
    stated_format = _format(tree)
    fields = keys.known_keys(tree, "a problem", TOP_KEYS)
    sections: list[tuple[str, Place, Tree, dict[str, Tree]]] = [("", tree.place, tree, fields)]
    limits.PARTS.enforce(len(named := keys.pairs(fields.get("parts"), "`parts`")), tree.place)
    for name, body in named:
        sections.append((_part_name(name), name.place, body, keys.known_keys(body, "a part", PART_KEYS)))
    formulas: dict[str, dict[str, Node]] = {name: {} for name, *_ in sections}
    parts: list[Part] = []
    for section in sections:
        parts.append(_part(*section, formulas[section[0]], parts[0].strictness if parts else Strictness()))
    declared = {part.name: declared_in(part, formulas[part.name], path) for part in parts}
    known_as = keys.text(fields["id"], "`id`").text if not keys.is_blank(fields.get("id")) else printable(path.stem)
    data_files = [file for each in declared.values() for file in each.data_files]
    macros = macros_of(fields.get("macros"), path, (prose for part in parts for prose in part.all_prose()))

    variant, labels = _variant(fields.get("variant"))
    read = all_that_is_read(parts, declared)
    if find:
        asks = [_question(Text(tree.place, 0, 0, 0, text=printable(item)), declared[""].formulas) for item in find]
        parts = [replace(part, find=[] if part.name else asks) for part in parts]
        read += all_that_is_read(parts, declared)

    def problem_with(declared: Mapping[str, Declared]) -> Problem:
        setups = setups_of(parts, declared, read)
        for part in parts:
            _refuse_answers_in_questions(part, setups[part.name])
        return Problem(path, known_as, parts, setups, variant, data_files, text, tree, macros, labels)

    if stated_format == FORMAT or any("let" in part.fields for part in parts):
        return replace(problem_with(declared), notes=_idle_names(declared, names_in(read)))
    return format_1.migrated(declared, frozenset(names_in(read)), problem_with)


def _idle_names(declared: Mapping[str, Declared], read: set[str]) -> list[tuple[Place, str]]:
    """Such a name was most likely meant for `given`."""
    return [
        (key.place, f"Nothing reads `{key.text}`: under `let` it is your own, and not the quantity of that name.")
        for each in declared.values()
        for key, _ in each.let
        if key.text not in read and CATALOGUE.head(key.text)
    ]


def _format(tree: Fields) -> int:
    """It is read first, since a later format may have keys that this one lacks."""
    for key, value in tree.pairs:
        if key.text.casefold() == "format" and not keys.is_null(value):
            stated = keys.text(value, "`format`").text
            if stated not in map(str, range(1, FORMAT + 1)):
                cause = f"this file has format {quoted(stated)}, and this version of ae reads formats 1 to {FORMAT}"
                raise InputError(cause, key.place, hint="upgrade ae")
            return int(stated)
    return 1


def _refuse_answers_in_questions(part: Part, setup: Setup) -> None:
    """Students see the title, statement and questions, so only givens may fill their slots."""
    allowed = {key.quantity.name.casefold() for key in setup.givens} | {name.casefold() for name in setup.symbols}
    for slot in (slot for prose in part.shown_to_students() for slot in prose.slots()):
        for address in syntax.addresses(slot):
            if (name := ".".join(segment.name for segment in address.segments)).casefold() not in allowed:
                hint = suggestion(name, allowed - set(CATALOGUE.heads), "give it, or move this to `remarks`")
                raise InputError(f"students see this text, and {quoted(name)} is not a given", slot.place, hint=hint)


def _part_name(name: Text) -> str:
    if name.text == TOP:
        raise InputError(
            f"a part cannot be called `{name.text}`, which formulas already use", name.place, hint="rename it"
        )
    if not re.fullmatch(r"[\w(][\w ()-]*", name.text):
        raise InputError(f"{quoted(name.text)} cannot name a part", name.place, hint="use letters, digits and _")
    return name.text


def _variant(tree: Tree | None) -> tuple[Variant | None, dict[str, str]]:
    """With any labels that it keeps from when it was handed out."""
    fields = keys.known_keys(tree, "`variant`", (*Variant._fields, *DETAILS, "labels"))
    labels = {
        key.text: keys.text(label, "a label").text for key, label in keys.pairs(fields.pop("labels", None), "`labels`")
    }
    texts = defaultdict(str, {name: keys.text(value, f"`{name}`").text for name, value in fields.items()})
    student = Person(texts["student"], *(texts[detail] for detail in DETAILS))
    return Variant(texts["source"], texts["seed"], student, texts["path"]) if fields else None, labels


def _ask(key: Text) -> Ask:
    return Ask(key.text, parse(key.text, key.place), key.place)


def _question(text: Text, formulas: dict[str, Node]) -> Ask:
    """An address, or a formula that goes by its own text."""
    ask = _ask(text)
    if isinstance(ask.address, Address):
        return ask
    formulas[text.text] = ask.address
    return ask._replace(address=Address((Segment(text.text),), place=text.place))


def _find(tree: Tree | None, formulas: dict[str, Node]) -> list[Ask]:
    asks = []
    for item in keys.items(tree):
        if isinstance(item, Text):
            listing = parse(item.text, item.place) if item.text[:1] not in "[(" else None
            if isinstance(listing, syntax.Listing):
                asks += [_question(replace(item, text=syntax.source(each)), formulas) for each in listing.items]
            else:
                asks.append(_question(item, formulas))
            continue
        for name, formula in keys.pairs(item, "an item of `find`"):
            if not re.fullmatch(NAME, name.text) or name.text in formulas:
                raise InputError(f"{quoted(name.text)} cannot name a formula", name.place, hint="choose a new name")
            formulas[name.text] = keys.formula(formula)
            asks.append(_ask(name))
    return asks


def _part(
    name: str, place: Place, tree: Tree, fields: Mapping[str, Tree], formulas: dict[str, Node], top: Strictness
) -> Part:
    find = _find(fields.get("find"), formulas)
    answers = [
        Printed(_question(key, formulas), keys.formula(value))
        for key, value in keys.pairs(fields.get("answers"), "`answers`")
    ]
    discuss = [discussion_of(item, number) for number, item in enumerate(keys.items(fields.get("discuss")), 1)]
    marks = [(key, amount_of(value, "a question's marks")) for key, value in keys.pairs(fields.get("marks"), "`marks`")]
    return Part(
        name=name,
        place=place,
        title=prose_of(fields, "title"),
        statement=prose_of(fields, "statement"),
        source=prose_of(fields, "source"),
        remarks=prose_of(fields, "remarks"),
        find=find or [printed.ask for printed in answers],
        answers=answers,
        discuss=discuss,
        wordings=wordings_of(fields.get("ask")),
        marks=marks,
        strictness=strictness_of(fields, top),
        vary=keys.pairs(fields.get("vary"), "`vary`"),
        require=[keys.formula(item) for item in keys.items(fields.get("require"))],
        fields=fields,
        tree=tree,
    )
