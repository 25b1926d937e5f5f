"""What the author wrote: prose, givens and questions, set for a key or, giving nothing away, for a worksheet."""

from collections.abc import Iterator
from contextlib import suppress

from ae_cli.errors import InputError, blaming
from ae_cli.formula import syntax, values
from ae_cli.formula.syntax import Address, Constant, Listing, Node, Record
from ae_cli.graph.own import OWN, formula_line
from ae_cli.graph.quantity import Convention, Key
from ae_cli.graph.scope import TOP, Scope, Target
from ae_cli.graph.setup import Given
from ae_cli.graph.working import Line
from ae_cli.key import markup
from ae_cli.key.document import Block, Equation, Formula, Inline, Paragraph, Run, plain
from ae_cli.key.equations import APPROX, given_latex, line_pieces, value_latex
from ae_cli.key.notation import FormulaWriter, symbol_latex
from ae_cli.maths.reader import read_maths
from ae_cli.numeric.precision import proved
from ae_cli.problem.model import SLOT, Discussion, Part, Prose
from ae_cli.quantities.data import data
from ae_cli.questions import Item, part_letter
from ae_cli.solve import Question, Solution
from ae_cli.text import counted, elided

_MOST_POINTS = {True: 40, False: 8}


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


class Author:
    def __init__(self, solution: Solution, places: int, for_students: bool = False) -> None:
        self.solution, self.places, self.for_students = solution, places, for_students
        problem = solution.problem
        self.letters = {part.name or TOP: part_letter(problem, part) for part in problem.parts}

    def scope(self, part: Part) -> Scope:
        return self.solution.graph.scope(part.name)

    def equation(self, line: Line, lead: Inline = (), with_result: bool = True, as_given: bool = False) -> Equation:
        if as_given:
            shown = given_latex(line.result, self.places)
            relation = "=" if shown.is_exact else APPROX
            return Equation([read_maths(f"{symbol_latex(line.symbol, self.letters)} {relation} {shown.text}")], lead)
        return Equation([*map(read_maths, line_pieces(line, self.places, self.letters, with_result))], lead)

    def symbol(self, s: Scope, target: Target) -> Formula:
        return markup.formula(symbol_latex(s.symbol(target), self.letters))

    def _marked(self, part: Part, prose: Prose) -> tuple[Prose, list[str]]:
        inserts = [proved(self._slot, self.scope(part), slot) for slot in prose.slots()]
        numbers = iter(range(len(inserts)))
        return prose._replace(text=SLOT.sub(lambda _: markup.marker(next(numbers)), prose.text)), inserts

    def blocks(self, part: Part, prose: Prose | None) -> list[Block]:
        return markup.blocks_of(*self._marked(part, prose)) if prose else []

    def inline(self, part: Part, prose: Prose | None) -> Inline:
        return markup.inline_of(*self._marked(part, prose)) if prose else []

    def _slot(self, s: Scope, node: Node) -> str:
        if self.for_students and isinstance(node, Address) and node.segments[0].name not in s.setup.symbols:
            target = s.target(node)
            if self._is_secret(target.key):
                return symbol_latex(s.symbol(target), self.letters)
        value = s.evaluate(node)
        if isinstance(node, Address) and not isinstance(value, str | bool | tuple) and "n" in _axes(s, node):
            rows = [value_latex(row, self.places).text for row in values.as_matrix(value).each_row()]
            return r",\ ".join(row or r"\dots" for row in elided(rows, _MOST_POINTS[False]))
        if not isinstance(value, str | bool | tuple) and len(values.extents(value)) == 1:
            value = values.as_matrix(value).flattened()
        shown = value_latex(value, self.places)
        return shown.text if shown.is_exact else rf"{{\approx}}{shown.text}"

    def _reads(self, key: Key) -> list[Target]:
        """The quantities that a given's own formula names."""
        s, given = self.solution.graph.scope(key.part), self.solution.problem.setups[key.part].givens.get(key)
        node = given.node if given else key.quantity.formula
        targets = []
        for address in syntax.addresses(node) if node else ():
            with suppress(InputError):
                targets += [] if address.segments[0].name in s.setup.symbols else [s.target(address)]
        return targets

    def _is_asked(self, key: Key) -> bool:
        return any(question.target.key == key for question in self.solution.all_questions)

    def _is_secret(self, key: Key) -> bool:
        """Whether its value takes working that the worksheet may ask for."""
        given = self.solution.problem.setups[key.part].givens.get(key)
        if given is None or (self._is_asked(key) and not _is_typed_out(given.node)):
            return True
        return any(self._is_secret(target.key) for target in self._reads(key) if target.key != key)

    def givens(self, part: Part) -> Iterator[Block]:
        setup = self.solution.problem.setups[part.name]
        for key, given in setup.givens.items():
            is_hidden = self.for_students and self._is_asked(key) and not _is_typed_out(given.node)
            if not (given.inherited or is_hidden or isinstance(key.quantity, Convention)):
                with blaming(given.place):
                    yield from proved(lambda key, given: list(self._given(self.scope(part), key, given)), key, given)
        if setup.symbols and "symbols" in part.fields:
            names = ", ".join(symbol_latex(f"={name}", {}) for name in setup.symbols)
            yield Equation([read_maths(names)], plain("Real unknowns: "))

    def _given(self, s: Scope, key: Key, given: Given) -> Iterator[Block]:
        target, node, words = Target(key), given.node, capitalised(key.phrase)
        if not target.shape.is_value:
            yield from self._layers(s, key, node)
            return
        symbol = s.symbol(target)
        if not symbol or symbol.startswith(r"\text") and syntax.bare_name(node):
            yield Paragraph(plain(f"{words}: {values.word(s.graph.value(target))}."))
        elif key.quantity is data and s.evaluate(node) is not None and not self._reads(key) and data(s).rows > 1:
            yield from self._points(s, node)
        else:
            lead = [] if key.quantity.family is OWN else plain(f"{words}: ")
            yield self._stated(s, symbol, node, lead, target)
            yield from self._legend(s, key)

    def _stated(self, s: Scope, symbol: str, node: Node, lead: Inline, target: Target | None = None) -> Equation:
        """A given with its formula, if it has one, and for a key with its value too."""
        try:
            line = formula_line(s, symbol, node)
        except InputError:
            # The top may use a name that only its parts give.
            return Equation([read_maths(f"{symbol_latex(symbol, {})} = {FormulaWriter()(node)}")], lead)
        value = s.graph.value(target) if target and s.graph.is_given(target.key) else line.result
        if _is_typed_out(node):
            is_one_point = target is not None and "n" == target.shape.axes[0] and values.as_matrix(value).rows == 1
            return self.equation(Line(symbol, values.as_matrix(value).flattened() if is_one_point else value), lead, as_given=True)
        return self.equation(line._replace(result=value), lead, with_result=not self.for_students)

    def _legend(self, s: Scope, key: Key) -> Iterator[Block]:
        """What the symbols in a formula stand for, where they are not givens."""
        for target in dict.fromkeys(self._reads(key)):
            if not self.solution.graph.is_given(target.key):
                rule = f" {target.key.quantity.doc.split('. ')[-1]}" if target.key.quantity.choices and key in s.setup.givens else ""
                yield Paragraph([Run("Here "), self.symbol(s, target), Run(f" is {described(target)}.{rule}")], is_aside=True)

    def _points(self, s: Scope, node: Node) -> Iterator[Block]:
        points = data(s)
        shown = elided(list(enumerate(points.each_row(), 1)), _MOST_POINTS[self.for_students and not isinstance(node, Constant)])
        pieces = []
        for entry in shown:
            spelled = entry and given_latex(entry[1], self.places)
            pieces.append(f"x_{{{entry[0]}}} {'=' if spelled.is_exact else chr(92) + 'approx'} {spelled.text}" if entry and spelled else r"\dots")
        files = [path.name for path in self.solution.problem.data_files] if isinstance(node, Constant) else []
        origin = f", from {files[0]}" if len(set(files)) == 1 else ""
        yield Equation([*(read_maths(rf"{piece},\ ") for piece in pieces[:-1]), read_maths(pieces[-1])], plain(f"The {counted(points.rows, 'point')}{origin}: "))

    def _layers(self, s: Scope, key: Key, node: Node) -> Iterator[Block]:
        from ae_cli.quantities.forward import code_layer, weights_in_formula
        from ae_cli.quantities.network import LOG_VARIANCE_HEAD, MU_HEAD, decoder, encoder, layer, mu_head

        records = node.items if isinstance(node, Listing) else (node,)
        first = 1 if key.quantity is encoder else code_layer(s) + 1
        head = None if key.quantity in (encoder, decoder) else MU_HEAD if key.quantity is mu_head else LOG_VARIANCE_HEAD
        for offset, record in enumerate(records):
            assert isinstance(record, Record)
            i, fields = head or first + offset, {name.lower(): value for name, value in record.fields.items()}
            where = capitalised(key.phrase) if head else f"Layer {i} ({key.quantity.name})"
            activation = layer(s, i).activation.replace("relu", "ReLU")
            lead = plain(f"{where}, {activation}{', no bias' * ('b' not in fields)}{', tied weights' * ('w' not in fields)}: ")
            name, W, _ = weights_in_formula(s, i)
            pieces = []
            for field, symbol, value in (("w", name, W), ("b", f"b_{i}", layer(s, i).b)):
                if field in fields and value is not None:
                    is_typed = _is_typed_out(fields[field])
                    stated = self.equation(Line(symbol, value), as_given=True) if is_typed else self._stated(s, symbol, fields[field], ())
                    pieces += [*[read_maths(r",\quad")] * bool(pieces), *stated.pieces]
            yield Equation(pieces, lead)

    def question(self, item: Item) -> Equation:
        """The question in plain words, under its label."""
        label, asked = Run(f"{item.label}. ", bold=True), item.question
        if isinstance(asked, Discussion):
            return Equation([], [label, *self.inline(item.part, asked.ask)])
        return proved(self._question, label, asked)

    def _question(self, label: Run, question: Question) -> Equation:
        s, target = self.scope(question.part), question.target
        key, is_word = target.key, isinstance(self.solution.graph.value(target), str | bool)
        if key.quantity.formula is not None and not target.picks:
            line = formula_line(self.solution.graph.scope(key.part), s.symbol(target), key.quantity.formula)
            if not line.terms:
                return self.equation(line, [label, Run("Work out ")], with_result=False)
            lead = "Is it true that " if is_word else "Find "
            return self.equation(line._replace(symbol="" if is_word else line.symbol), [label, Run(lead)], with_result=False)
        elsewhere = f" in ({self.letters[key.part or TOP]})" if key.part != s.part and self.letters[key.part or TOP] else ""
        if is_word:
            options = f" ({target.shape.description.replace('`', '')})" if key.quantity.family is not OWN else ""
            verb = "Say" if key.phrase.startswith("whether") else "Name"
            return Equation([], [label, Run(f"{verb} {key.phrase}{elsewhere}{options}.")])
        words = [label, Run(f"Find {described(target)}{elsewhere}")]
        if s.symbol(target).startswith((r"\text", "=")) or elsewhere:
            return Equation([], [*words, Run(".")])
        return Equation([], [*words, Run(", "), self.symbol(s, target), Run(".")])

    def legends(self, items: list[Item]) -> list[Block]:
        """What the symbols in the author's own questions stand for."""
        keys = [item.question.target.key for item in items if isinstance(item.question, Question)]
        known, lines = set(keys), list[Block]()
        for key in keys:
            for target in self._reads(key) if key.quantity.formula is not None else ():
                if target.key not in known and not self.solution.graph.is_given(target.key):
                    known.add(target.key)
                    whole = Target(target.key)
                    symbol = proved(self.symbol, self.solution.graph.scope(target.key.part), whole)
                    lines.append(Paragraph([Run("Here "), symbol, Run(f" is {described(whole)}.")], is_aside=True))
        return list({markup.as_plain_text(line.text): line for line in lines if isinstance(line, Paragraph)}.values())


def described(target: Target) -> str:
    phrase, picks = target.key.phrase, target.picks
    if not picks:
        return phrase
    if len(picks) == 1 and "n" in target.shape.axes:
        return f"{phrase.replace(' of each point', '')}, for point {picks[0]}"
    return f"entry ({', '.join(map(str, picks))}) of {phrase}" if len(picks) > 1 else f"number {picks[0]} of {phrase}"


def _axes(s: Scope, address: Address) -> tuple[str | None, ...]:
    if address.segments[0].name in s.setup.symbols or address.segments[-1].indices:
        return ()
    with suppress(InputError):
        return s.target(address).shape.axes[:1]
    return ()


def _is_typed_out(node: Node) -> bool:
    """Whether it is just numbers, fractions and roots, as opposed to a calculation."""
    for item in syntax.walk(node):
        is_fraction = isinstance(item, syntax.Operation) and item.operator == "/"
        is_root = isinstance(item, syntax.Call) and item.function in ("sqrt", "diag", "identity")
        if not (is_fraction or is_root or isinstance(item, syntax.Literal | Listing | Constant | syntax.Negation)):
            return False
    return True
