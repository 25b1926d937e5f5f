"""A class's variants: who gets one, where it is written, and what must not change."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ae_cli.lms.people import Directory, Person, weak_matches
from ae_cli.problem.discover import SUFFIXES
from ae_cli.problem.load import load
from ae_cli.problem.parts import Problem, in_order, refuse_repeated_ids
from ae_cli.problem.solution import Solution
from ae_cli.support import limits
from ae_cli.support.errors import InputError, Place, blaming
from ae_cli.support.files import is_hidden
from ae_cli.support.progress import tracked
from ae_cli.support.saving import distinct_names, is_read_only, safe_name
from ae_cli.support.tables import heading
from ae_cli.support.text import elided_words, listed, quoted
from ae_cli.variants.drawing import Drawing
from ae_cli.variants.freshness import outline
from ae_cli.variants.issuing import Issuer


@dataclass
class Changes:
    added: dict[Path, bytes] = field(default_factory=dict)
    refreshed: dict[Path, bytes] = field(default_factory=dict)
    images: dict[Path, bytes] = field(default_factory=dict)
    kept: int = 0
    notes: list[str] = field(default_factory=list)


def numbered(count: int) -> list[Person]:
    limits.VARIANTS.enforce(count)
    return [Person(f"{number:03}") for number in range(1, count + 1)]


def changes_to(
    folder: Path, originals: Sequence[Solution], students: Sequence[Person], seed: str, are_versions: bool = False
) -> Changes:
    """Everybody who has a variant there keeps their numbers, and gets one of any new problem too."""
    limits.VARIANTS.enforce(len(students))
    refuse_repeated_ids([each.problem for each in originals])
    handed_out, changes = _handed_out(folder), Changes()
    kinds = {each.variant.is_version for each in handed_out if each.variant} | ({are_versions} if students else set())
    if len(kinds) > 1:
        raise InputError("versions and students' own variants cannot share a folder", Place(str(folder)), "use another")
    numbers = _numbers(handed_out, originals)
    known = Directory(each.variant.student for each in handed_out if each.variant)
    students = _under_their_first_ids(students, known, changes) or list(known)
    everybody = Directory([*students, *known])
    students = [everybody[each.id] for each in students]
    if not students:
        raise InputError("say who gets variants, with `-n`, `--roster` or `--versions`")
    stems = distinct_names([each.problem.path.stem for each in originals])
    for number, (original, stem) in enumerate(zip(originals, stems, strict=True), 1):
        problem = original.problem
        with blaming(problem.place):
            if problem.variant:
                raise InputError(
                    "this is itself a variant", hint="draw from its source, and keep variants in a folder apart"
                )
            existing = {
                heading(each.variant.student.id): each for each in handed_out if each.variant and each.id == problem.id
            }
            drawing = Drawing(
                Issuer(original, folder, next(iter(existing.values()), None), numbers[problem.id], True in kinds), seed
            )
            changes.images |= {folder / name: content for name, content in drawing.issuer.image_files().items()}
            _refresh(drawing, list(existing.values()), everybody, changes)
            new = [each for each in students if heading(each.id) not in existing]
            label = f"variants of {problem.id}, problem {number} of {len(originals)}" if originals[1:] else "variants"
            for student, text in zip(tracked(new, label), drawing.texts_for(new), strict=True):
                path = folder / f"{safe_name(student.id)}-{stem}.yaml"
                if path in changes.added or path.exists() or path.is_symlink():
                    raise InputError(
                        "this file is in the way of a variant", Place(str(path)), "move it, or use another folder"
                    )
                changes.added[path] = text.encode()
            changes.notes += [*_shared_answers(drawing), *_unheld_options(drawing)]
    changes.notes += _left_behind(handed_out, originals, students)
    return changes


def _left_behind(handed_out: Sequence[Problem], originals: Sequence[Solution], students: Sequence[Person]) -> list[str]:
    """For each problem in the folder that was not drawn now, if somebody lacks it and so could not be marked."""
    holders: dict[str, set[str]] = {}
    for each in handed_out:
        if each.variant and all(each.id != original.problem.id for original in originals):
            holders.setdefault(each.id, set()).add(heading(each.variant.student.id))
    lacking = {name: [each.id for each in students if heading(each.id) not in ids] for name, ids in holders.items()}
    return [
        f"The folder also has {quoted(name)}, which {listed(elided_words(ids, 8))} will need to be marked: "
        "draw that too, or remove its variants."
        for name, ids in lacking.items()
        if ids
    ]


def _numbers(handed_out: Sequence[Problem], originals: Sequence[Solution]) -> dict[str, int]:
    """By id. A problem keeps the number that it was handed out under, and a new one comes after all those."""
    issued = {each.id: each.handout.number for each in in_order(handed_out) if each.variant}
    numbers = {name: number or position for position, (name, number) in enumerate(issued.items(), 1)}
    for each in originals:
        numbers.setdefault(each.problem.id, max(numbers.values(), default=0) + 1)
    return numbers


def _shared_answers(drawing: Drawing) -> Iterator[str]:
    shared, name = list(drawing.shared_answers()), drawing.problem.id
    if same := [quoted(address) for address, most, size in shared if most == size]:
        yield f"In {name}, {listed(same)} {'have' if same[1:] else 'has'} the same answer for every student."
    for address, most, size in shared:
        if most < size:
            yield f"In {name}, {quoted(address)} has the same answer for {most:,} of the {size:,} students."


def _unheld_options(drawing: Drawing) -> Iterator[str]:
    """Nothing can tell from its words whether an option is right because of the numbers."""
    parts = drawing.problem.parts
    fixed = [
        quoted(part.prefixed(question.id))
        for part in parts
        for question in part.discuss
        if question.right and not any(question.options[at].formulas() for at in question.right)
    ]
    if fixed and drawing.varied and not any(part.require for part in parts):
        yield (
            f"In {drawing.problem.id}, the right option of {listed(fixed)} stays as it is. "
            "If that depends on the numbers, hold it with `require`."
        )


def _under_their_first_ids(roster: Sequence[Person], known: Directory, changes: Changes) -> list[Person]:
    """A roster from another system, or a later one with more columns, must not give anybody a second variant."""
    matches = known.matches(roster)
    claims = Counter(match.person.id for match in matches.values())
    matches = {person: match for person, match in matches.items() if claims[match.person.id] == 1}
    changes.notes += weak_matches(matches)
    return [each._replace(id=matches[each].person.id) if each in matches else each for each in roster]


def _refresh(drawing: Drawing, variants: list[Problem], everybody: Directory, changes: Changes) -> None:
    outlines = [repr(outline(each.text, with_givens=False)) for each in variants]
    usual = Counter(outlines).most_common(1)
    for variant, its_outline in tracked(list(zip(variants, outlines, strict=True)), "variants kept"):
        assert variant.variant
        text = drawing.keep(variant, everybody[variant.variant.student.id])
        if text == variant.text.replace("\r\n", "\n") or _can_stay_locked(variant, text):
            changes.kept += 1
        elif its_outline != usual[0][0] and outline(text) != outline(variant.text):
            hint = "make the edit in the source, or move this file away while the others are refreshed"
            raise InputError("this variant was edited by hand, and refreshing it would undo that", variant.place, hint)
        else:
            changes.refreshed[variant.path] = text.encode()


def _can_stay_locked(variant: Problem, text: str) -> bool:
    """Whether it is read-only, and differs only in how the file is written."""
    return is_read_only(variant.path) and outline(text, with_answers=True) == outline(variant.text, with_answers=True)


def _handed_out(folder: Path) -> list[Problem]:
    there = sorted(folder.iterdir()) if folder.is_dir() else []
    files = [path for path in there if path.suffix.lower() in SUFFIXES and not is_hidden(Path(path.name))]
    return [load(path) for path in tracked(files, "variants read")]
