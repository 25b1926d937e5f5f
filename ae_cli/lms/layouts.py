"""Each system's exports, as entries of one table. A heading is matched whole, in lower case."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from ae_cli.lms.boxes import Cutter, in_canvas, in_moodle, labelled_in_canvas, one_box_only


class Answers(NamedTuple):
    """Where a download has the answers. A group in `column` pairs it with the `wording` column of that number."""

    column: str
    wording: str = ""
    """The column that has the question's text, if the heading does not."""
    prefix: str = ""
    """What the heading has before that text."""
    follows: str = ""
    """The heading of the column before each, where its own says nothing."""
    has_points_beside: bool = False
    """Whether the next column has points, which are empty for a question that the student was not set."""
    is_newest_first: bool = False
    boxes: Cutter | None = None
    """If it can hold a quiz of ours, how to cut a cell into its boxes."""
    drop_downs: Cutter | None = None


class Grades(NamedTuple):
    """What an import takes. The group in `column` is the name of a column of grades."""

    column: str
    keeps: str
    """The other columns that it needs, none of which is a grade."""
    points_in_heading: str = ""
    points_in_column: str = ""
    points_in_row: str = ""
    """The first cell of the row that has each column's points."""
    dropped_from_heading: str = ""
    takes_a_byte_order_mark: bool = True


class Layout(NamedTuple):
    title: str
    signs: tuple[str, ...]
    """Headings that it always has."""
    columns: Mapping[str, str] = {}
    """Those that it calls otherwise than `USUAL_COLUMNS`."""
    not_students: tuple[tuple[str, str], ...] = ()
    """A heading, and the cells under it that mark a row to leave out."""
    answers: Answers | None = None
    grades: Grades | None = None
    caution: str = ""
    """What an instructor who uses it should know."""
    id_prefix: str = ""
    has_last_name_first: bool = False

    def heading_for(self, field: str) -> str:
        return self.columns.get(field, USUAL_COLUMNS.get(field, ""))


USUAL_COLUMNS = {
    "name": "name|full name",
    "first": "first ?name|given name",
    "last": "last ?name|surname|family name",
    "id_number": "id[ _]number|student (id|number)|sid",
    "login": "user ?name|login",
    "email": "e-?mail( address)?",
    "canvas_id": "canvas_id",
}
_STAFF = ("roles?", r"(?!.*(student|learner)).+|.*(demo|test).*")
_MOODLE_NAMES = ("first name", "last name|surname")
_FORM_SKIPS = "first ?name|last ?name|name|e-?mail( address)?"

PLAIN = Layout("a table of your own", ("student",))
# The first that fits is taken. Any other with a column `student` is the instructor's own.
LAYOUTS = (
    Layout(
        "Canvas's gradebook",
        ("student|lastname", "id", "section", r"sis .*|.*\([0-9]+\)|(current|final) score"),
        {"name": "student", "id_number": "sis user id", "login": "sis login id", "canvas_id": "id"},
        not_students=(("id", ""), ("student", "student, test|test student")),
        grades=Grades(
            r"(.+) \([0-9]+\)",
            "student|lastname|firstname|id|sis user id|sis login id|integration id|root account|section",
            points_in_row="points possible",
            takes_a_byte_order_mark=False,
        ),
        has_last_name_first=True,
    ),
    PLAIN,
    Layout(
        "Canvas's student analysis",
        ("section", "submitted", "n correct", "n incorrect"),
        {"id_number": "sis_id", "canvas_id": "id", "attempt": "attempt", "time": "submitted"},
        not_students=(("name", "test student"),),
        answers=Answers(
            r"(?s)[0-9]+: ?.*",
            prefix="[0-9]+: ?",
            has_points_beside=True,
            is_newest_first=True,
            boxes=in_canvas,
            drop_downs=labelled_in_canvas,
        ),
    ),
    Layout(
        "Canvas's report of a New Quiz",
        ("sisid", "submitted", "itemid", "itemtype", "earnedpoints"),
        {"id_number": "sisid", "canvas_id": "id", "attempt": "attempt", "time": "submitted"},
        not_students=(("name", "test student"),),
        answers=Answers(
            "(?s).+", follows="itemtype", has_points_beside=True, boxes=one_box_only, drop_downs=one_box_only
        ),
        caution="New Quizzes does not publish how it joins the boxes of one question, so a question of several boxes "
        "is left for review. Look over the rest, as this layout is known only from other people's readers.",
    ),
    Layout(
        "Moodle's responses",
        (*_MOODLE_NAMES, "state|status", "started( on)?"),
        {"state": "state|status", "time": "completed"},
        answers=Answers("response ([0-9]+)", wording="question {}", boxes=in_moodle, drop_downs=in_moodle),
    ),
    Layout(
        "Moodle's grading worksheet",
        ("identifier", "grade", r"last modified \(grade\)"),
        grades=Grades(
            "(grade)",
            r"identifier|full name|id number|username|email address|maximum grade|last modified \(grade\)",
            points_in_column="maximum grade",
        ),
    ),
    Layout(
        "Moodle's grade export",
        (*_MOODLE_NAMES, "last downloaded from this course"),
        not_students=(("suspended", "yes"),),
        grades=Grades(
            r"(?!.* total \()(?:[^:]+: )?(.+) \(real\)",
            "first name|last name|surname|id number|username|email address|last downloaded from this course",
        ),
    ),
    Layout(
        "Blackboard's results",
        ("username", "question id 1", "answer 1"),
        not_students=(("username", ".*_previewuser"),),
        answers=Answers("answer ([0-9]+)", wording="question {}"),
    ),
    Layout(
        "Blackboard's gradebook",
        ("last name", "username", r"last access|availability|.*\|[0-9]+"),
        not_students=(("username", ".*_previewuser"), ("availability", "no")),
        grades=Grades(
            r"(?!(?:weighted )?total \[|overall grade \[)(.+?) (?:\[.*\] )?\|[0-9]+",
            "last name|first name|username|student id",
            points_in_heading=r"\[total pts: ([0-9.,]+)",
        ),
    ),
    Layout(
        "Brightspace's gradebook",
        ("org ?defined ?id|end-of-line indicator",),
        {"id_number": "org ?defined ?id"},
        not_students=(_STAFF, ("username", r"#?(zz)?demo[._]?student.*"), ("last name", "zzstudent")),
        grades=Grades(
            "(.+) points grade(?: <.*>)?",
            "orgdefinedid|username|end-of-line indicator",
            points_in_heading="maxpoints: ?([0-9.,]+)",
            dropped_from_heading=" <.*>",
        ),
        id_prefix="#",
    ),
    Layout(
        "Microsoft Forms' responses",
        ("start time", "completion time", "email"),
        {"time": "completion time"},
        answers=Answers(
            rf"(?s)(?!(?:id|start time|completion time|last modified time|total points|quiz feedback|{_FORM_SKIPS})$"
            r"|points - |feedback - ).+"
        ),
    ),
    Layout(
        "Google Forms' responses",
        ("timestamp",),
        {"time": "timestamp"},
        answers=Answers(
            rf"(?s)(?!(?:timestamp|username|(?:total )?score|{_FORM_SKIPS})$|.* \[(?:score|feedback)\]$).+"
        ),
    ),
    Layout(
        "Moodle's participants",
        (*_MOODLE_NAMES, "groups"),
        not_students=(_STAFF,),
        caution="Moodle does not say who on this list is staff: filter it by the role Student, or use a grade export.",
    ),
    # Such as Gradescope's roster, which has only the usual headings.
    Layout(
        "a class list",
        ("|".join(USUAL_COLUMNS[field] for field in ("id_number", "login", "email")),),
        not_students=(_STAFF,),
    ),
)


def is_a_heading_for(field: str, title: str) -> bool:
    return bool(re.fullmatch(USUAL_COLUMNS[field], title.casefold()))
