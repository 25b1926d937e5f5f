"""The steps of a solution as blocks of the document, at a level of detail."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import Any

from ae_cli.explain.author import Author
from ae_cli.explain.equations import Chain, chain_of, formula_of, printed, terms_used, two_to_a_line
from ae_cli.explain.folding import Folding, is_one_number
from ae_cli.explain.numerals import in_a_sentence
from ae_cli.explain.tables import as_one_line, tables_of
from ae_cli.explain.truth import coincide, states
from ae_cli.explain.walk import Step, or_why_not
from ae_cli.formula import values
from ae_cli.graph.own import OWN, PUT_IN
from ae_cli.graph.quantity import Key
from ae_cli.graph.references import notation_of
from ae_cli.graph.scope import Target
from ae_cli.graph.working import Cell, Derivation, Detail, Idea, Item, Line, Say, Series, Term
from ae_cli.numeric.matrix import Matrix
from ae_cli.render.document import Block, Box, Equation, Inline, Paragraph, Run, Span, plain
from ae_cli.render.maths.building import row, text
from ae_cli.render.maths.reader import marker


class Narrator:
    """Tells one problem's steps, and remembers what it has said so as not to say it again."""

    def __init__(self, author: Author, detail: Detail, derived: set[Derivation] | None = None) -> None:
        """`derived` is shared with the other problems of a document."""
        self.author, self.detail, self.graph = author, detail, author.graph
        self._derived = set() if derived is None else derived
        self._folding = Folding(self.graph.catalogue, author.places)
        self._folding.explained |= {
            each for words in author.all_that_is_defined() for each in self._folding.letters_in(words)
        }
        self._said: set[object] = set()
        """Sentences, formulas, and the quantities that have had a title."""
        self._answers: Sequence[Target] = ()
        self._answers_keys, self._whole_answers_keys = set[Key](), set[Key]()
        self.answered: set[Target] = set()
        """Those of the answers that the last telling has in a box or a table."""

    def _keys_of(self, targets: Collection[Target]) -> set[Key]:
        return {key for each in targets for key in (each.key, *self.graph.aliases(each.key))}

    def tell(self, part: str, steps: list[Step], answers: Sequence[Target] = ()) -> list[Block]:
        """A table that several steps fill stands after the last, or before one that needs it whole."""
        self._answers, self.answered, self._answers_keys = answers, set(), self._keys_of(answers)
        self._whole_answers_keys = self._keys_of([each for each in answers if not each.picks])
        asked = self._keys_of([*answers, *self.author.asked])
        folded = or_why_not(partial(self._folding.fold, steps, asked)) if self.detail < Detail.full else {}
        folded = {} if isinstance(folded, str) else folded
        speaks_for = {maker: step for step, maker in folded.items() if maker}
        steps = [step for step in steps if step not in folded]
        tables_filled = [dict.fromkeys((step.key.part, cell.series) for cell in self._cells(step)) for step in steps]
        last_to_add = {table: position for position, tables in enumerate(tables_filled) for table in tables}
        open_tables: dict[tuple[str, Series], list[Step]] = {}
        blocks: list[Block] = []
        for position, step in enumerate(steps):
            if step.items:
                told = self._or_why_not(partial(self._step, step, speaks_for.get(step, step).key, part))
                blocks[-1:] = _run_on([*blocks[-1:], *told])
            for table in tables_filled[position]:
                open_tables.setdefault(table, []).append(step)
            following = tables_filled[position + 1] if position + 1 < len(steps) else {}
            for table in list(open_tables):
                # A table of points is closed by the first step that does not add to it, since that one may need it.
                if table not in following and (table[1].counts_points or last_to_add[table] == position):
                    blocks += self._or_why_not(partial(self._table, table[1], open_tables.pop(table)))
        return blocks

    def _or_why_not(self, work: Callable[[], list[Block]]) -> list[Block]:
        """What was said in an attempt that needed more precision has not been said."""
        said, derived, answered = set(self._said), set(self._derived), set(self.answered)

        def afresh() -> list[Block]:
            self._said, self.answered = set(said), set(answered)
            self._derived &= derived
            return work()

        blocks = or_why_not(afresh)
        if isinstance(blocks, str):
            self.answered = answered
            return [Paragraph(plain(blocks))]
        return blocks

    def _cells(self, step: Step) -> list[Cell]:
        """The points of an answer stand in its box, and only those that are asked about stand anywhere."""
        if self.detail is Detail.full:
            return step.cells
        is_listed = step.key in self._whole_answers_keys
        needs_no_points = is_listed or self.author.telling(step.key.part).is_about_one_point
        return [cell for cell in step.cells if not (cell.series.counts_points and needs_no_points)]

    def _table(self, series: Series, steps: list[Step]) -> list[Block]:
        cells = [cell for step in steps for cell in self._cells(step.refreshed()) if cell.series == series]
        if not series.counts_points and len({cell.row for cell in cells}) == 1:
            lines = [(step.key, Line(found.symbol, found.value)) for step in steps if (found := step.found)]
            return self._equations([self._chain(key, line, is_last=True) for key, line in lines], plain("Likewise, "))
        if not series.counts_points:
            keys = {step.key for step in steps}
            self.answered |= {each for each in self._answers if self._keys_of([each]) & keys and len(self._answers) > 1}
        if self.detail is Detail.full:
            return [Paragraph(plain(series.sentence)), *tables_of(self.author, cells)]
        line = as_one_line(self.author, cells, plain("Point by point, "))
        return [line] if line else tables_of(self.author, cells)

    def _title(self, key: Key, part: str) -> Inline:
        """A question names its own answer. A symbol that has been met, or spells itself out, needs no words."""
        target, s = Target(key), self.graph.scope(key.part)
        where = self.author.elsewhere(key, part)
        is_the_answer = key in self._answers_keys and len({each.key for each in self._answers}) == 1
        if is_the_answer or not s.phrase(key) or (key.quantity.family is OWN and not where):
            return []
        if self.detail < Detail.full:
            symbol = s.symbol(target)
            is_plain = symbol.name.startswith("gradient") or self.author.letters.is_spelled_out(symbol)
            if self.detail is Detail.brief or ((is_plain or key.quantity in self._said) and not where):
                return []
        self._said.add(key.quantity)
        return self.author.as_a_title(target, where)

    def _told(self, step: Step) -> list[Item]:
        """Its items at this level of detail."""
        items = step.refreshed().items
        if self.detail is Detail.full:
            return [item for item in items if self._is_news(item, items)]
        lines = {at: item for at, item in enumerate(items) if isinstance(item, Line) and item.detail <= self.detail}
        lines = {at: self._folding.applied(line) for at, line in lines.items()}
        self._folding.explained |= {
            letter for each in lines.values() if (letter := self._folding.own_letter(each.symbol))
        }
        terms = [term for line in lines.values() for term in terms_used(line) if not is_one_number(term)]
        unexplained = {self._folding.own_letter(term.symbol) for term in terms} - self._folding.explained
        has_a_formula = any(line.formula for line in lines.values())
        told: list[Item] = []
        explained = set(self._folding.explained)
        for at, item in enumerate(items):
            if isinstance(item, (str, Say)) and self._is_wanted(item, has_a_formula, unexplained):
                explained |= self._folding.letters_in(item.text if isinstance(item, Say) else item)
                told += [item] if self._is_news(item, items) else []
            elif at in lines or isinstance(item, Cell):
                told.append(lines.get(at, item))
        in_numbers = partial(self._folding.with_numbers_for_letters, explained=explained)
        return [in_numbers(item) if isinstance(item, Line) else item for item in told]

    def _is_wanted(self, sentence: str | Say, has_a_formula: bool, unexplained: Collection[str | None]) -> bool:
        words = sentence.text if isinstance(sentence, Say) else sentence
        if not self._folding.letters_in(words).isdisjoint(unexplained):
            return True
        if isinstance(sentence, Say):
            return sentence.detail <= self.detail
        return self.detail is Detail.normal and (isinstance(sentence, Idea) or not has_a_formula)

    def _is_news(self, item: Item, among: list[Item]) -> bool:
        """A sentence is said again only where it is all that the step has."""
        if isinstance(item, Derivation):
            return item not in self._derived
        if not isinstance(item, str):
            return True
        is_news = item not in self._said or all(isinstance(each, (str, Say)) for each in among)
        self._said.add(item)
        return is_news and item != PUT_IN

    def _step(self, step: Step, key: Key, part: str) -> list[Block]:
        """`key` is what it is told as."""
        items = [Say(item) if isinstance(item, str) else item for item in self._told(step)]
        if not items:
            return []
        title, last = self._title(key, part), [item for item in items if isinstance(item, Line)][-1:]
        blocks: list[Block] = []
        for kind, run in groupby(items, key=type):
            group: list[Any] = list(run)
            lead = [] if blocks or not title else [*title, Run(": " if kind is Line else ". ", italic=True)]
            if kind is Say:
                spans = [span for each in group for span in (Run(" "), *_sentence(self.author, each))]
                blocks.append(Paragraph([*lead, *spans[1:]]))
            elif kind is Line:
                blocks += self._equations([self._chain(key, each, each is last[0]) for each in group], lead)
            elif kind is Derivation:
                self._derived.update(group)
                blocks += _paragraph(lead)
                blocks += (block for each in dict.fromkeys(group) for block in _derived(self.author, each))
            else:
                blocks += self._own_table(key, group, lead)
        return blocks

    def _own_table(self, key: Key, cells: list[Cell], lead: Inline) -> list[Block]:
        """One that a single step fills. Its last column is that step's result."""
        is_listed = cells[0].series.counts_points and key in self._answers_keys and self.detail < Detail.full
        if is_listed and all(cell.symbol == cells[0].symbol for cell in cells) and self._is_whole_answer(key, cells):
            return []
        line = as_one_line(self.author, cells, lead or plain("Point by point, ")) if self.detail < Detail.full else None
        return [line] if line else [*_paragraph(lead), *tables_of(self.author, cells)]

    def _is_whole_answer(self, key: Key, cells: list[Cell]) -> bool:
        entries = [entry for cell in cells for entry in values.cells(values.numeric(cell.value))]
        return bool(coincide(Matrix.vector(entries), self.graph.value(Target(key))))

    def _answer_in(self, key: Key, line: Line, is_last: bool) -> Target | None:
        for target in (each for each in self._answers if each not in self.answered and each.key.part == key.part):
            found = Term(self.graph.scope(key.part).symbol(target), self.graph.value(target))
            is_its_step = is_last and key in self._keys_of([target]) and not target.picks
            if (states(line, found) and notation_of(found.symbol).name) or (
                is_its_step and coincide(line.result, found.value)
            ):
                return target
        return None

    def _chain(self, key: Key, line: Line, is_last: bool) -> tuple[Chain, Target | None]:
        """With the answer that it ends in, if any. A formula that has been given is not given again."""
        answer = self._answer_in(key, line, is_last)
        is_in_passing = answer is None and self.detail < Detail.full
        chain = chain_of(line, self.author.places, self.author.letters, is_in_passing)
        if self.detail < Detail.full and chain.formula and chain.numbers:
            if printed(chain.formula[0]) in self._said and chain.symbol:
                return chain._replace(formula=[]), answer
            self._said.add(printed(chain.formula[0]))
        return chain, answer

    def _equations(self, chains: list[tuple[Chain, Target | None]], lead: Inline) -> list[Block]:
        equations = [Equation(chain.pieces(is_boxed=answer is not None)) for chain, answer in chains]
        self.answered |= {answer for _, answer in chains if answer}
        first, *rest = equations
        lines = two_to_a_line([first._replace(lead=lead), *rest])
        is_too_wide = any(answer and not chain.fits_a_box for chain, answer in chains)
        return [Box(lines)] if is_too_wide else [*lines]

    def in_a_row(self, step: Step) -> tuple[list[Block], list[Chain]]:
        """For a table with a row for each step: the rules that are new, and the lines in numbers alone."""
        rules: list[Block] = []
        chains, spans = [], list[Span]()
        for item in self._told(step):
            if isinstance(item, Idea):
                spans += [*self.author.ours(item), Run(" ")]
            elif isinstance(item, Line):
                chains.append(chain_of(item, self.author.places, self.author.letters))
                rule = formula_of(item, self.author.letters)
                if rule.formula and spans:
                    rules.append(Equation(rule._replace(symbol=[]).pieces(), spans))
                    spans = []
        return [*rules, *_paragraph(spans)], chains


def _paragraph(text: Inline) -> list[Block]:
    return [Paragraph(text)] if text else []


def _run_on(blocks: list[Block]) -> list[Block]:
    """A sentence with no title goes on from one before it."""
    match blocks:
        case [Paragraph(first), Paragraph([Run(italic=False), *_] as second), *rest]:
            return [Paragraph([*first, Run(" "), *second]), *rest]
    return blocks


def _derived(author: Author, derivation: Derivation) -> Iterator[Block]:
    yield Paragraph([Run("Why. ", italic=True), *author.ours(derivation.sentence)])
    *before, last = ([author.letters.formula(each, is_displayed=True)] for each in derivation.identities)
    if derivation.zero_where:
        last = [
            row(*last, text(", which is 0 where "), author.letters.formula(derivation.zero_where, is_displayed=True))
        ]
    yield from two_to_a_line(map(Equation, (*before, last)))


def _sentence(author: Author, say: Say) -> Inline:
    shown = [in_a_sentence(value, author.places) for value in say.values]
    words = iter(marker(at) if each.is_exact else f"about {marker(at)}" for at, each in enumerate(shown))
    return author.ours(re.sub("@", lambda sign: next(words, "@"), say.text), [each.maths for each in shown])
