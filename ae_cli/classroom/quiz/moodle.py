"""Moodle XML: a category for each pool, and a Cloze question for each paper."""

import base64
import math
import re
from collections.abc import Iterator, Sequence
from html import escape

from ae_cli.classroom.quiz.fields import Ask, DropDown, Field, NumberBox, Paper, Pool, TextBox, Written
from ae_cli.classroom.quiz.page import Page, in_xml
from ae_cli.numeric import spelling

_FILES = "@@PLUGINFILE@@/"
_MOST_WEIGHT = 9_999
_LEAST_WIDTH = 10


def _in_a_field(text: str) -> str:
    """Moodle decodes entities once as it reads a field, and then shows the result as HTML."""
    return re.sub(r"[{}~#\\]", lambda match: f"&#{ord(match[0])};", escape(escape(text, quote=False), quote=False))


def _typed(text: str) -> str:
    """What a short answer is compared with, where a bare star stands for anything."""
    return re.sub(r"[{}~#&<>]", lambda match: f"&#{ord(match[0])};", text.replace("*", r"\*"))


def _with_feedback(answer: str, feedback: str) -> str:
    return f"{answer}#{_in_a_field(feedback)}" if feedback else answer


def _weights(asks: Sequence[Ask]) -> list[int]:
    """For each box of each ask. They must be whole numbers, and only their proportions count."""
    shares = [(ask.marks / len(ask.fields)).value for ask in asks]
    whole = sum(ask.marks.value for ask in asks)
    if not whole:
        return [1] * len(asks)
    scale = math.lcm(*(int(share.q) for share in shares))
    if whole * scale <= _MOST_WEIGHT:
        return [int((share * scale).p) for share in shares]
    return [int((share * _MOST_WEIGHT / whole).ceil()) for share in shares]


def _keys(field: Field) -> Iterator[str]:
    match field:
        case NumberBox(right, roundings, _, slips):
            yield from (right.centre, *roundings, *(each.centre for each in slips))
        case TextBox(right):
            yield from map(_typed, right)


def _field(field: Field, weight: int, width: int) -> str:
    # A box is as wide as its longest key, so each has one that is wider than all, or its size would be a hint.
    widener = f"%0%{'9' * width}"
    match field:
        case NumberBox(right, roundings, _, slips):
            beyond = {
                float(each): each
                for each in roundings
                if abs(float(each) - float(right.centre)) > 0.99 * float(right.radius)
            }
            beyond.pop(float(right.centre), None)
            answers = [f"={right.centre}:{right.radius}", *(f"={each}:0" for each in beyond.values())]
            answers += [_with_feedback(f"%0%{each.centre}:{each.radius}", each.feedback) for each in slips]
            return f"{{{weight}:NUMERICAL:{'~'.join(answers)}~{widener}:0}}"
        case TextBox(right):
            return f"{{{weight}:SHORTANSWER:{'~'.join(f'={_typed(each)}' for each in right)}~{widener}}}"
        case DropDown(options):
            answers = [
                _with_feedback(("=" if each.is_right else "%0%") + _in_a_field(each.text), each.feedback)
                for each in options
            ]
            return f"{{{weight}:MULTICHOICE:{'~'.join(answers)}}}"


def _text(tag: str, page: Page, html: str) -> str:
    files = "".join(
        f'<file name="{name}" path="/" encoding="base64">{base64.b64encode(content).decode()}</file>'
        for name, content in page.images.items()
    )
    return f'<{tag} format="html"><text>{in_xml(html)}</text>{files}</{tag}>\n'


def written(name: str, paper: Paper) -> Written:
    width = max([_LEAST_WIDTH, *(len(key) + 1 for ask in paper.asks for field in ask.fields for key in _keys(field))])
    weighted = zip(paper.asks, _weights(paper.asks), strict=True)
    fields = [_field(field, weight, width) for ask, weight in weighted for field in ask.fields]
    front, back = Page(_FILES), Page(_FILES)
    body = f"<name><text>{in_xml(f'{name} {paper.code}')}</text></name>\n"
    body += _text("questiontext", front, front.question(paper, fields))
    body += _text("generalfeedback", back, back.blocks(paper.afterwards))
    if not paper.asks:
        body += f"<defaultgrade>{spelling.brief(paper.marks)}</defaultgrade>\n<responseformat>plain</responseformat>\n"
    return Written(paper.code, f'<question type="{"cloze" if paper.asks else "essay"}">\n{body}</question>\n', {})


def _category(name: str) -> str:
    """A slash in a name is doubled, or it would start a category within this one."""
    path = f"$course$/top/ae/{in_xml(name.strip('/').replace('/', '//'))}"
    return f'<question type="category"><category><text>{path}</text></category></question>\n'


def package(title: str, pools: Sequence[Pool]) -> bytes:
    body = "".join(_category(pool.name) + "".join(paper.xml for paper in pool.papers) for pool in pools)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<quiz>\n{body}</quiz>\n'.encode()
