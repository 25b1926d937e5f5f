"""A QTI 1.2 package for Canvas's Classic Quizzes: one quiz, with a group for each pool."""

import hashlib
import io
import zipfile
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import accumulate
from typing import NamedTuple

from ae_cli.classroom.quiz.codes import Style
from ae_cli.classroom.quiz.fields import DropDown, Field, NumberBox, Option, Paper, Pool, TextBox, Written
from ae_cli.classroom.quiz.page import Page, in_xml
from ae_cli.numeric import spelling
from ae_cli.numeric.number import total
from ae_cli.render.document import Block
from ae_cli.support.errors import InputError

_FILES = "$IMS-CC-FILEBASE$/"
_HEAD = '<?xml version="1.0" encoding="UTF-8"?>\n'
_OUTCOMES = '<outcomes><decvar maxvalue="100" minvalue="0" varname="SCORE" vartype="Decimal"/></outcomes>'
_SHOW_THE_SOLUTION = (
    '<respcondition continue="Yes"><conditionvar><other/></conditionvar>'
    '<displayfeedback feedbacktype="Response" linkrefid="general_fb"/></respcondition>'
)
_ONE_TYPED = (
    '<response_str ident="response1" rcardinality="Single">'
    '<render_fib{}><response_label ident="answer1"/></render_fib></response_str>'
)
# The browser rounds a typed number to four places, which a tolerance must be well above.
_LEAST_RADIUS = Decimal("0.0001")
# A download may drop an empty box, and then nothing says which it was.
_FILL_EVERY_BOX = "<p><strong>Leave no box empty: if you have no answer, type -.</strong></p>"
# Canvas replaces a longer question as it imports it, and cannot save one with longer feedback.
_LONGEST_QUESTION, _LONGEST_FEEDBACK = 16_384, 5_120
_CUT_SHORT = "<p>There is no room here for the rest of the solution. Ask for the answer key.</p>"
_SAME_DATE = (2000, 1, 1, 0, 0, 0)


def _attribute(text: str) -> str:
    return in_xml(text).replace('"', "&quot;")


def _material(text: str, kind: str = "plain") -> str:
    return f'<material><mattext texttype="text/{kind}">{in_xml(text)}</mattext></material>'


def _feedback(ident: str, text: str, kind: str = "plain") -> str:
    return f'<itemfeedback ident="{ident}"><flow_mat>{_material(text, kind)}</flow_mat></itemfeedback>'


def _spellings(decimal: str) -> Iterator[str]:
    """A blank is compared as text."""
    for text in (decimal, spelling.without_last_zeros(decimal)):
        yield text
        if text.lstrip("-").startswith("0.") and len(text) <= len("-0.1234"):
            yield text.replace("0.", ".", 1)


def _as_blank(field: Field) -> list[Option]:
    """Every answer that a blank lists is right, so it cannot name a slip."""
    match field:
        case NumberBox(right, roundings, fraction, _):
            texts = [text for each in (right.centre, *roundings) for text in _spellings(each)] + [fraction]
        case TextBox(right):
            texts = list(right)
        case DropDown(options):
            texts = [each.text for each in options if each.is_right]
    return [Option(text, is_right=True) for text in dict.fromkeys(filter(None, texts))]


class _Body(NamedTuple):
    """The pieces of an item that depend on its kind. `marks` stand in the text, where the fields go."""

    kind: str
    marks: Sequence[str]
    responses: str
    marking: str = ""
    feedback: str = ""


def _several(kind: str, blanks: dict[str, list[Option]]) -> _Body:
    responses, marking, feedback = "", "", ""
    share = f'<setvar varname="SCORE" action="Add">{100 / len(blanks):.2f}</setvar>'
    for position, (blank, options) in enumerate(blanks.items(), 1):
        numbered = dict(enumerate(options, position * 1000))
        labels = [
            f'<response_label ident="{at}">{_material(each.text)}</response_label>' for at, each in numbered.items()
        ]
        responses += f'<response_lid ident="response_{blank}">{_material(blank)}'
        responses += f"<render_choice>{''.join(labels)}</render_choice></response_lid>\n"
        first_right = next(ident for ident, each in numbered.items() if each.is_right)
        for ident, option in numbered.items():
            chosen = f'<conditionvar><varequal respident="response_{blank}">{ident}</varequal></conditionvar>'
            if option.feedback:
                shown = f'<displayfeedback feedbacktype="Response" linkrefid="{ident}_fb"/>'
                marking += f'<respcondition continue="Yes">{chosen}{shown}</respcondition>'
                feedback += _feedback(f"{ident}_fb", option.feedback)
            if ident == first_right:
                marking += f"<respcondition>{chosen}{share}</respcondition>"
    return _Body(kind, [f"[{blank}]" for blank in blanks], responses, marking, feedback)


def _one_number(box: NumberBox) -> str:
    centre, radius = Decimal(box.right.centre), Decimal(box.right.radius)
    ranges = [(centre - radius, centre + radius)]
    ranges += [(each, each) for each in dict.fromkeys(map(Decimal, box.roundings)) if abs(each - centre) > radius]
    return "".join(
        f'<respcondition continue="No"><conditionvar><vargte respident="response1">{low:f}</vargte>'
        f'<varlte respident="response1">{high:f}</varlte></conditionvar>'
        '<setvar action="Set" varname="SCORE">100</setvar></respcondition>'
        for low, high in ranges
    )


def _labelled(label: str, field: Field) -> list[Option]:
    """A download drops the drop-downs that were left alone, so each option says which it is from."""
    assert isinstance(field, DropDown)
    return [each._replace(text=f"{label}: {each.text}") for each in field.options]


def _body(paper: Paper) -> _Body:
    labelled = [(ask.label, field) for ask in paper.asks for field in ask.fields]
    # Canvas makes a box of the first [name] that it finds, so the names have a piece of the code in them.
    named = {f"{paper.code.variant[-4:]}_{at}": each for at, each in enumerate(labelled, 1)}
    match labelled:
        case []:
            return _Body("essay_question", [], _ONE_TYPED.format(""))
        case [(_, NumberBox() as box)] if Decimal(box.right.radius) >= _LEAST_RADIUS:
            return _Body("numerical_question", [""], _ONE_TYPED.format(' fibtype="Decimal"'), _one_number(box))
    if paper.code.style is Style.choices:
        return _several("multiple_dropdowns_question", {name: _labelled(*each) for name, each in named.items()})
    return _several("fill_in_multiple_blanks_question", {name: _as_blank(field) for name, (_, field) in named.items()})


def _as_much_as_fits(page: Page, solution: Sequence[Block]) -> str:
    lengths = list(accumulate(len(Page(_FILES).blocks([block])) for block in solution))
    if not lengths or lengths[-1] <= _LONGEST_FEEDBACK:
        return page.blocks(solution)
    return page.blocks(solution[: bisect_right(lengths, _LONGEST_FEEDBACK - len(_CUT_SHORT))]) + _CUT_SHORT


def written(name: str, paper: Paper) -> Written:
    page, body = Page(_FILES), _body(paper)
    about = {"question_type": body.kind, "points_possible": spelling.brief(paper.marks)}
    entries = "".join(
        f"<qtimetadatafield><fieldlabel>{label}</fieldlabel><fieldentry>{entry}</fieldentry></qtimetadatafield>"
        for label, entry in about.items()
    )
    advice = _FILL_EVERY_BOX if paper.code.style is Style.boxes and len(body.marks) > 1 else ""
    title, text = _attribute(f"{name} {paper.code}"), f"<div>{page.question(paper, body.marks)}{advice}</div>"
    if len(text) > _LONGEST_QUESTION:
        cause = f"Canvas takes {_LONGEST_QUESTION:,} characters of HTML in a question, and this one needs {len(text):,}"
        raise InputError(cause, hint="split the problem in two, or ask for fewer entries")
    solution = _as_much_as_fits(page, paper.afterwards)
    xml = (
        f'<item ident="{paper.code}" title="{title}">\n'
        f"<itemmetadata><qtimetadata>{entries}</qtimetadata></itemmetadata>\n"
        f"<presentation>{_material(text, 'html')}\n{body.responses}</presentation>\n"
        f"<resprocessing>{_OUTCOMES}{solution and _SHOW_THE_SOLUTION}{body.marking}</resprocessing>\n"
        f"{solution and _feedback('general_fb', solution, 'html')}{body.feedback}\n</item>\n"
    )
    return Written(paper.code, xml, page.images)


def _group(pool: Pool) -> str:
    selection = (
        "<selection_ordering><selection><selection_number>1</selection_number><selection_extension>"
        f"<points_per_item>{spelling.brief(pool.marks)}</points_per_item>"
        "</selection_extension></selection></selection_ordering>\n"
    )
    items = "".join(paper.xml for paper in pool.papers)
    return (
        f'<section ident="group_{pool.papers[0].code}" title="{_attribute(pool.name)}">\n{selection}{items}</section>\n'
    )


def _manifest(ident: str, images: Sequence[str]) -> str:
    meta = f"{ident}/assessment_meta.xml"
    files = "".join(
        f'<resource identifier="image{at}" type="webcontent" href="{name}"><file href="{name}"/></resource>\n'
        for at, name in enumerate(images)
    )
    return (
        f'{_HEAD}<manifest identifier="{ident}_manifest" xmlns="http://www.imsglobal.org/xsd/imsccv1p1/imscp_v1p1">\n'
        "<metadata><schema>IMS Content</schema><schemaversion>1.1.3</schemaversion></metadata>\n"
        "<organizations/>\n<resources>\n"
        f'<resource identifier="{ident}" type="imsqti_xmlv1p2"><file href="{ident}/{ident}.xml"/>'
        f'<dependency identifierref="{ident}_meta"/></resource>\n'
        f'<resource identifier="{ident}_meta" type="associatedcontent/imscc_xmlv1p1/learning-application-resource" '
        f'href="{meta}"><file href="{meta}"/></resource>\n{files}</resources>\n</manifest>\n'
    )


def _settings(ident: str, title: str, pools: Sequence[Pool]) -> str:
    """Students see no solution until the instructor lets them, since others may still be sitting it."""
    return (
        f'{_HEAD}<quiz identifier="{ident}" xmlns="http://canvas.instructure.com/xsd/cccv1p0">\n'
        f"<title>{in_xml(title)}</title>\n<quiz_type>assignment</quiz_type>\n"
        f"<points_possible>{spelling.brief(total(pool.marks for pool in pools))}</points_possible>\n"
        "<allowed_attempts>1</allowed_attempts>\n<hide_results>always</hide_results>\n"
        "<show_correct_answers>false</show_correct_answers>\n<available>false</available>\n</quiz>\n"
    )


def package(title: str, pools: Sequence[Pool]) -> bytes:
    groups = "".join(map(_group, pools))
    ident = f"ae{hashlib.sha256(groups.encode()).hexdigest()[:16]}"
    images = {name: content for pool in pools for paper in pool.papers for name, content in paper.images.items()}
    quiz = (
        f'{_HEAD}<questestinterop xmlns="http://www.imsglobal.org/xsd/ims_qtiasiv1p2">\n'
        f'<assessment ident="{ident}" title="{_attribute(title)}">\n<section ident="root_section">\n'
        f"{groups}</section>\n</assessment>\n</questestinterop>\n"
    )
    files = {
        "imsmanifest.xml": _manifest(ident, list(images)).encode(),
        f"{ident}/{ident}.xml": quiz.encode(),
        f"{ident}/assessment_meta.xml": _settings(ident, title, pools).encode(),
    }
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in (files | images).items():
            archive.writestr(zipfile.ZipInfo(name, _SAME_DATE), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
