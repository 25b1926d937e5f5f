"""The Python entry point, for notebooks."""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from ae_cli.formula import values
from ae_cli.formula.values import Nested
from ae_cli.graph.working import Detail
from ae_cli.numeric import forms, spelling
from ae_cli.numeric.number import SYMBOL_KINDS, Number
from ae_cli.problem.load import load, read_problem
from ae_cli.problem.page import Page
from ae_cli.problem.parts import FORMAT
from ae_cli.problem.solution import Question, Solution
from ae_cli.support import limits
from ae_cli.support.errors import InputError
from ae_cli.support.text import listed, quoted

if TYPE_CHECKING:
    import sympy

    from ae_cli.documents.section import Section
    from ae_cli.render.document import Block

_UNSAVED = Path("problem")


@dataclass(frozen=True)
class Shown:
    """Text that a notebook sets as mathematics."""

    markdown: str

    def __str__(self) -> str:
        return self.markdown

    def _repr_markdown_(self) -> str:
        return self.markdown


@dataclass(frozen=True)
class Answer:
    """A word, or a matrix form, has only `text`. Anything else has `exact` and `decimal`, nested as the value is."""

    text: str | None = None
    exact: "Nested[sympy.Expr | None]" = None
    """SymPy values; None for an entry that has no short exact form."""
    decimal: "Nested[str | None]" = None
    """Correctly rounded; None for an entry with a symbol in it."""
    _shown: Callable[[], str] = field(default=str, repr=False, compare=False)

    def _repr_markdown_(self) -> str:
        return self._shown()


def _as_typed(value: Any, symbols: dict[str, "sympy.Symbol"]) -> Any:
    """As a file would have it. A float is the decimal that Python prints for it. SymPy's symbols go into `symbols`."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, Mapping):
        return {str(key): _as_typed(item, symbols) for key, item in value.items()}
    if hasattr(value, "free_symbols") and not hasattr(value, "tolist"):
        symbols |= {symbol.name: symbol for symbol in sorted(value.free_symbols, key=str)}
        return forms.printed(value)
    value = value.getA() if hasattr(value, "getA") else value  # A row of np.matrix is a matrix again.
    if getattr(value, "ndim", 0) or (isinstance(value, Iterable) and not hasattr(value, "tolist")):
        return [_as_typed(item, symbols) for item in value]
    if hasattr(value, "free_symbols"):
        return _as_typed(value.tolist(), symbols)
    return str(value).lower()


def _kind_of(symbol: "sympy.Symbol") -> str:
    kinds = (word for word in ("whole", "positive") if all(getattr(symbol, f"is_{it}") for it in SYMBOL_KINDS[word]))
    return next(kinds, "real")


def _as_markdown(
    blocks: Callable[["Section"], Iterable["Block"]], solution: Solution, page: Page, for_students: bool = False
) -> str:
    from ae_cli.documents.section import Section  # Finding a value does not need what sets it.
    from ae_cli.render.writers.markdown import QuartoWriter

    return QuartoWriter("").blocks(blocks(Section(solution, for_students, page._replace(figures=False))))


class Problem:
    """Takes a file's keys, with lists, fractions, and NumPy or SymPy values. Bad input raises InputError."""

    def __init__(self, **keys: Any) -> None:
        self._symbols: dict[str, sympy.Symbol] = {}
        fields = {"format": str(FORMAT), **_as_typed(keys, self._symbols)}
        if self._symbols:
            fields.setdefault("symbols", {name: _kind_of(symbol) for name, symbol in self._symbols.items()})
        self._problem = read_problem(json.dumps(fields, ensure_ascii=False, indent=1), _UNSAVED)

    @classmethod
    def from_file(cls, path: Path) -> Self:
        problem = cls.__new__(cls)
        problem._problem, problem._symbols = load(path), {}
        return problem

    @property
    def id(self) -> str:
        return self._problem.id

    def _asking(self, address: str) -> tuple[Solution, Question]:
        if not isinstance(address, str):
            raise InputError("an address is one text, such as `loss`")
        asking = read_problem(self._problem.text, self._problem.path, [address])
        solution = Solution(asking)
        return solution, solution.single(asking.top, asking.top.find[0])

    def find(self, address: str, places: int = spelling.PLACES) -> Answer:
        """The value at an address, such as `saddle.limit.loss`, or of a formula."""
        if not isinstance(places, Integral) or places < 0:
            raise InputError("`places` must be a whole number, 0 or more")
        limits.PLACES.enforce(places)
        solution, question = self._asking(address)
        shown = partial(_as_markdown, lambda section: [section.value_of(question)], solution, Page(places=places))

        def answer(value: values.Value) -> Answer:
            def each(convert: Callable[[Number], Any]) -> Any:
                return values.nested(values.numeric(value), convert)

            if word := values.word(value):
                return Answer(word, _shown=shown)
            return Answer(None, each(self._exact), each(lambda x: spelling.decimal(x, places)), shown)

        return solution.find(question, answer)

    def _exact(self, x: Number) -> "sympy.Expr | None":
        """In the caller's own symbols, since SymPy tells two of one name apart by what is assumed of them."""
        x = spelling.recognised(x)
        if x.is_symbolic:
            return x.form.xreplace({each: self._symbols.get(each.name, each) for each in x.form.free_symbols})
        return x.expression if x.is_rational or x.is_infinite else x.form

    def explain(self, address: str, detail: str = "normal") -> Shown:
        """The working of that value, in `brief`, `normal` or `full` detail."""
        from ae_cli.documents.solutions import Solutions

        if detail not in Detail.__members__:
            raise InputError(f"`detail` must be {listed([*map(quoted, Detail.__members__)], 'or')}")
        solution, question = self._asking(address)
        page = solution.problem.page._replace(detail=Detail[detail])
        return Shown(_as_markdown(lambda section: Solutions(section).derived(question), solution, page))

    def _repr_markdown_(self) -> str:
        from ae_cli.documents.worksheet import worksheet

        solution = Solution(self._problem)
        return _as_markdown(
            lambda section: [section.heading(), *worksheet(section)], solution, self._problem.page, True
        )
