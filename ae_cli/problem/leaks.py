"""Students see a problem's title, statement and questions, so only what they are told may fill the slots there."""

from itertools import permutations

from ae_cli.autoencoder import CATALOGUE
from ae_cli.formula import syntax
from ae_cli.formula.evaluate import CONSTANTS
from ae_cli.formula.syntax import Address, name_of
from ae_cli.graph.setup import Setup
from ae_cli.problem.leeway import is_within
from ae_cli.problem.parts import Part
from ae_cli.problem.slots import WORKING
from ae_cli.support.errors import InputError
from ae_cli.support.text import quoted, suggestion


def stated_addresses(part: Part, setup: Setup) -> list[Address]:
    """Those whose values the questions under `show` give away. In an equation, it is a side set equal to givens."""
    known = {*setup.symbols, *CONSTANTS, *(key.quantity.name for key in setup.givens)}
    stated = []
    for ask in part.shown:
        claim = setup.own[ask.text].formula if ask.text in setup.own else None
        sides = syntax.sides_of(claim) or ()
        told = [one for one, other in permutations(sides, 2) if set(map(name_of, syntax.addresses(other))) <= known]
        stated += [node for node in (ask.address, *told) if isinstance(node, Address)]
    return stated


def refuse_answers_in_questions(part: Part, top: Part, setup: Setup) -> None:
    allowed = {key.quantity.name.removesuffix("[i]").casefold() for key in setup.givens} | {
        name.casefold() for name in setup.symbols
    }
    stated = [syntax.source(each).casefold() for each in stated_addresses(part, setup)]
    stated += [f"main.{ask.text}".casefold() for ask in top.shown]
    # A value among options is hidden by the others.
    slots = [
        slot
        for prose in part.shown_to_students()
        for slot in prose.slots()
        if slot.kind == WORKING or not (slot.kind or prose in part.options)
    ]
    for slot in slots:
        if slot.kind == WORKING:
            raise InputError("students see this text, so it cannot have working", slot.node.place, "use `solution`")
        for address in syntax.addresses(slot.node):
            is_stated = any(is_within(syntax.source(address).casefold(), each) for each in stated)
            if (name := name_of(address)).casefold() not in allowed and not is_stated:
                otherwise = "give it, ask students to `show` it, or move this to `solution` or `remarks`"
                hint = suggestion(name, allowed - set(CATALOGUE.heads), otherwise)
                raise InputError(f"students see this text, and {quoted(name)} is not a given", slot.node.place, hint)
