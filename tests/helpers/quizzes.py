"""Quiz files read, sat and downloaded as Moodle and Canvas do it, so that a test needs neither."""

import csv
import html
import re
import zipfile
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

FIELD = re.compile(r"\{([0-9]*):(NUMERICAL|SHORTANSWER|MULTICHOICE):(.*?)(?<!\\)\}", re.S)
ALTERNATIVE = re.compile(r"(=|%0%)(.+?)(?:(?<![&\\])(?<!&amp;)#(.*))?", re.S)
NUMERIC_KEY = re.compile(r"-?[0-9]+(\.[0-9]+)?:[0-9]+(\.[0-9]+)?")
QTI = {"": "http://www.imsglobal.org/xsd/ims_qtiasiv1p2"}


class Field(NamedTuple):
    weight: int
    kind: str
    answers: list
    """Whether each is right, its key, and its feedback."""

    def matched(self, typed):
        """The first answer that fits, and a tolerance is absolute and inclusive."""
        for answer in self.answers:
            if self.kind != "NUMERICAL":
                fits = html.unescape(answer[1]).replace("\\*", "*").casefold() == typed.casefold()
            else:
                centre, radius = map(float, answer[1].split(":"))
                fits = abs(float(typed) - centre) <= radius + 1e-14 * abs(centre)
            if fits:
                return answer
        return (False, "", "")

    def passes(self, typed):
        return self.matched(typed)[0]

    @property
    def right(self):
        key = next(key for is_right, key, _ in self.answers if is_right)
        return key.split(":")[0] if self.kind == "NUMERICAL" else html.unescape(key).replace("\\*", "*")


class Cloze(NamedTuple):
    category: str
    text: str
    fields: list
    feedback: str

    @property
    def seen(self):
        return html.unescape(re.sub("<[^>]*>", "", FIELD.sub("_____", self.text)))


def _field(match):
    answers = [ALTERNATIVE.fullmatch(each).groups("") for each in match[3].split("~")]
    assert match[2] != "NUMERICAL" or all(NUMERIC_KEY.fullmatch(key) for _, key, _ in answers), match[0]
    return Field(int(match[1]), match[2], [(sign == "=", key, feedback) for sign, key, feedback in answers])


def in_moodle(path):
    questions, category = [], ""
    for question in ElementTree.parse(path).getroot():
        category = question.findtext("category/text") or category
        if text := question.findtext("questiontext/text"):
            fields = [*map(_field, FIELD.finditer(text))]
            questions.append(Cloze(category, text, fields, question.findtext("generalfeedback/text")))
    return questions


def moodle_download(attempts, name="download.csv", with_text=True):
    """Each attempt is a login, and a list of questions, each with what was typed into its boxes."""
    titles = ["Question", "Response"] if with_text else ["Response"]
    slots = [f"{title} {at + 1}" for at in range(len(attempts[0][1])) for title in titles]
    rows = [["Last name", "First name", "Email address", "State", "Started on", "Completed", *slots]]
    for login, sat in attempts:
        rows.append(["Sample", login.title(), f"{login}@example.org", "Finished", "-", "2 March 2026  9:00 AM"])
        for question, typed in sat:
            boxes = "; ".join(f"part {at}: {text}" for at, text in enumerate(typed, 1)).strip()
            rows[-1] += [question.seen] if with_text else []
            rows[-1].append(boxes if question.fields else typed[0])
    return saved(rows, name)


def saved(rows, name):
    with Path(name).open("w", newline="", encoding="utf-8-sig") as file:
        csv.writer(file).writerows(rows)
    return name


class Item(NamedTuple):
    kind: str
    text: str
    blanks: dict
    element: object

    @property
    def seen(self):
        return html.unescape(re.sub("<[^>]*>", "", self.text))


def in_canvas(path):
    with zipfile.ZipFile(path) as package:
        manifest = ElementTree.fromstring(package.read("imsmanifest.xml"))
        files = [each.get("href") for each in manifest.iterfind(".//{*}file")]
        assert sorted([*files, "imsmanifest.xml"]) == sorted(package.namelist())
        quiz = ElementTree.fromstring(package.read(files[0]))
    items = []
    for item in quiz.iterfind(".//section/section/item", QTI):
        blanks = {
            blank.get("ident").removeprefix("response_"): [
                each.text for each in blank.iterfind("render_choice//mattext", QTI)
            ]
            for blank in item.iterfind(".//response_lid", QTI)
        }
        kind, text = (
            item.findtext(".//fieldentry", None, QTI),
            item.findtext("presentation/material/mattext", None, QTI),
        )
        items.append(Item(kind, text, blanks, item))
    return items


def canvas_download(items, attempts, name="download.csv"):
    """Each attempt is a name, the position of the item that was drawn, and the cell for it."""
    columns = [cell for at, item in enumerate(items) for cell in (f"{700 + at}: {item.seen}", "3.0")]
    rows = [["name", "id", "section", "submitted", "attempt", *columns, "n correct", "n incorrect", "score"]]
    for number, (student, drawn, cell) in enumerate(attempts, 9001):
        pairs = [each for at in range(len(items)) for each in ((cell, "0.0") if at == drawn else ("", ""))]
        rows.append([student, number, "A", "2026-03-02 09:00:00 UTC", 1, *pairs, 0, 1, 0])
    return saved(rows, name)
