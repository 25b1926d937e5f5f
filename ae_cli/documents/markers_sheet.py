"""A problem as a marker needs it: each answer with its marks, and the wrong values that named slips give."""

from collections.abc import Iterator
from functools import partial
from itertools import zip_longest

from ae_cli.documents.section import Section, marks_of
from ae_cli.explain.numerals import approximate, as_list
from ae_cli.explain.walk import if_possible
from ae_cli.formula import values
from ae_cli.graph.graph import Graph
from ae_cli.graph.quantity import Key
from ae_cli.graph.scope import TOP, Target
from ae_cli.judging.mistakes import Mistake, Mistakes
from ae_cli.problem.parts import Discussion
from ae_cli.problem.questions import Item
from ae_cli.problem.solution import Question
from ae_cli.render import document
from ae_cli.render.document import Block, InlineMaths, Listing, Paragraph, Run, plain
from ae_cli.support.text import elided, listed

_MOST_ANSWERS = 36
_LEFT_OUT = [Run("Some are left out for length; "), Run("ae solve --format json", code=True), Run(" gives them.")]
_MOST_SLIPS = 6
_MOST_ENTRIES = 12
_MOST_PLACES = 4


def _each_kind_first(known: list[Mistake], graph: Graph) -> list[Mistake]:
    """Slips before other conventions, and one of each kind before any second. One in a given runs through all steps."""
    by_words: dict[str, list[Mistake]] = {each.words: [] for each in sorted(known, key=lambda each: not each.slip)}
    for mistake in sorted(known, key=lambda each: not graph.is_given(each.key)):
        by_words[mistake.words].append(mistake)
    return [mistake for turn in zip_longest(*by_words.values()) for mistake in turn if mistake]


def _located(section: Section, mistake: Mistake, known: list[Mistake], asked: Key) -> str:
    """With where it was made, if it can be made in several steps and this is an earlier one."""
    is_one_of_several = any(other.words == mistake.words and other.key != mistake.key for other in known)
    if not is_one_of_several or not mistake.slip or section.solution.graph.is_given(mistake.key):
        return mistake.words
    where = section.author.described(Target(mistake.key))
    is_earlier = where and where != section.author.described(Target(asked))
    return f"{mistake.words}, in {section.author.letters.in_words(where)}" if is_earlier else mistake.words


def _slips(section: Section, mistakes: Mistakes, question: Question) -> list[list[Block]]:
    """Only those that can be told from the answer and from each other."""
    graph, target = section.solution.graph, question.target
    true, standard = graph.value(target), question.standard(graph)
    if graph.setups[target.key.part].has_matrices:
        return []
    if not values.word(true) and len(values.cells(values.numeric(true))) > _MOST_ENTRIES:
        return []
    # A step of descent may only show in the last places.
    is_a_step = standard.before is not None or standard.start is not None
    places = section.author.places if is_a_step else min(section.author.places, _MOST_PLACES)
    seen, entries = [true], list[list[Block]]()
    known = mistakes.behind(target.key)
    for mistake in _each_kind_first(known, graph):
        outcome = mistakes.outcome(target, mistake)
        if outcome is not None and not any(standard.confuses(outcome, each) for each in seen):
            seen.append(outcome)
            shown = InlineMaths(approximate(as_list(outcome), places).marked())
            words = _located(section, mistake, known, target.key)
            entries.append([Paragraph([shown, Run(f": {words}.")], is_aside=True)])
        if len(entries) == _MOST_SLIPS:
            break
    return entries


def _entry(section: Section, mistakes: Mistakes, item: Item) -> Iterator[Block]:
    marks = f"[{marks_of([item])}] " if section.page.marks else ""
    if isinstance(item.question, Discussion):
        words = (
            plain("The working.") if item.question.working_of else section.author.inline(item.part, item.posed.words)
        )
        yield Paragraph([*section.label(item), Run(marks), *(words or plain("As the question states."))])
        yield from section.model_answer(item)
        return
    yield section.answer(item, marks)
    if slips := if_possible(partial(_slips, section, mistakes, item.question)):
        yield Listing(slips)


def _comments(section: Section) -> Iterator[str]:
    """One that is not true of every part says which it is for."""
    asked = {part.name: [each for task in section.of(part) for each in task.questions] for part in section.parts}
    by_part = {name: section.solution.comments(questions) for name, questions in asked.items() if questions}
    for comment in dict.fromkeys(each for comments in by_part.values() for each in comments):
        names = [name for name, comments in by_part.items() if comment in comments]
        letters = [f"({section.author.letters.parts[name or TOP]})" for name in names]
        yield comment if len(names) == len(by_part) else f"In {listed(letters)}: {comment}"


def markers_sheet(section: Section) -> Iterator[Block]:
    solution, mistakes = section.solution, Mistakes(section.solution.graph)
    blocks: list[Block] = []
    for task in section.tasks:
        for item in elided(task.items, _MOST_ANSWERS):
            blocks += _entry(section, mistakes, item) if item else [Paragraph(_LEFT_OUT)]
    questions = [question for task in section.tasks for question in task.questions]
    if said := [*solution.conventions(questions, section.author.letters.parts), *_comments(section)]:
        blocks.append(Paragraph(plain(" ".join(said)), is_aside=True))
    yield document.Solution(blocks)
