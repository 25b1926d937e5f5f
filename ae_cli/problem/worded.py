"""Reading what the author puts in words: prose, the wording of questions, and multiple choice."""

from collections.abc import Mapping

from ae_cli.problem import keys
from ae_cli.problem.parts import Discussion, Prose
from ae_cli.problem.yaml_tree import Text, Tree
from ae_cli.support import limits
from ae_cli.support.errors import InputError
from ae_cli.support.text import quoted, suggestion


def _as_prose(tree: Tree, what: str) -> Prose:
    text = keys.text(tree, what)
    if not text.text:
        raise InputError(f"{what} has no words", tree.place, "fill it in, or remove it")
    return Prose(text.text, text.place)


def prose_of(fields: Mapping[str, Tree], key: str) -> Prose | None:
    return None if keys.is_blank(fields.get(key)) else _as_prose(fields[key], f"`{key}`")


def wordings_of(tree: Tree | None) -> list[tuple[Text, Prose]]:
    return [(key, _as_prose(words, "a question's wording")) for key, words in keys.pairs(tree, "`ask`")]


def _plainly(text: str) -> str:
    return " ".join(text.split())


def _position(answer: Prose, options: list[Prose]) -> int:
    for fold in (_plainly, lambda text: _plainly(text).casefold()):
        matches = [at for at, option in enumerate(options) if fold(option.text) == fold(answer.text)]
        if len(matches) == 1:
            return matches[0]
    hint = suggestion(answer.text, [each.text for each in options], "write the right option's text, not its letter")
    raise InputError(f"the answer {quoted(answer.text)} is not one of the options", answer.place, hint)


def discussion_of(tree: Tree, number: int) -> Discussion:
    known = ("id", "ask", "answer", "options")
    fields = {"ask": tree} if isinstance(tree, Text) else keys.known_keys(tree, "a question", known)
    if not (ask := prose_of(fields, "ask")):
        raise InputError("this question has no `ask`", tree.place, hint="add its words")
    given_name = prose_of(fields, "id")
    name = given_name.text if given_name else f"discuss{number}"
    if "options" not in fields:
        return Discussion(name, ask, prose_of(fields, "answer"))
    options = [_as_prose(item, "an option") for item in keys.items(fields["options"])]
    limits.OPTIONS.enforce(len(options), fields["options"].place)
    if len({_plainly(option.text) for option in options}) < max(len(options), 2):
        raise InputError("`options` needs two or more that all differ", fields["options"].place)
    answers = [_as_prose(item, "an answer") for item in keys.items(fields.get("answer"))]
    if not answers:
        raise InputError("a question with `options` needs its `answer`", tree.place, "add the right option's text")
    return Discussion(name, ask, None, options, frozenset(_position(answer, options) for answer in answers))
