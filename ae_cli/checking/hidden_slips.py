"""Warning an author of numbers that would let a known slip pass."""

from contextlib import suppress

from ae_cli.formula import values
from ae_cli.judging.mistakes import Mistakes
from ae_cli.judging.tolerance import standard_for
from ae_cli.numeric.precision import proved
from ae_cli.problem.solution import Question, Solution
from ae_cli.support.errors import NoValue, Place


def hidden_slips(solution: Solution) -> list[tuple[Place, str]]:
    """Slips that change an answer, but by too little for marking to notice."""
    mistakes, graph = Mistakes(solution.graph), solution.graph

    def hidden(question: Question) -> list[str]:
        target = question.target
        true, standard = graph.value(target), standard_for(graph, target, question.leeway)
        if isinstance(true, (str, bool)) or any(cell.is_symbolic for cell in values.cells(true)):
            return []  # Such an answer is marked exactly, so nothing passes for it by being near.
        # A slip that can be made in several layers is hidden only if it is so in each of them.
        is_hidden: dict[str, bool] = {}
        for mistake in mistakes.behind(target.key):
            if (value := mistakes.outcome(target, mistake)) is not None and not values.same(value, true):
                is_hidden[mistake.words] = is_hidden.get(mistake.words, True) and standard.confuses(value, true)
        return [words for words, hidden in is_hidden.items() if hidden]

    warnings = []
    for question in solution.all_questions:
        with suppress(NoValue):
            for words in proved(hidden, question)[:1]:
                cause = f"a student who {words} would still be marked correct on {question.full_address}"
                warnings.append((question.place, f"{cause}; change the numbers if it is to be marked"))
    return warnings
