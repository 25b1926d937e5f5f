"""From reconstructions to the loss: residuals, the two kinds of error, and how they are combined."""

from ae_cli.graph.quantity import Family, Quantity
from ae_cli.graph.scope import Scope
from ae_cli.graph.shapes import EXTENDED, PerPoint, Scalar, Vector
from ae_cli.graph.working import Lines, Operand, Term, Working, first_point, for_each_point, line, say, written_sum
from ae_cli.numeric import functions, spelling
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import ZERO, Number
from ae_cli.quantities import scale
from ae_cli.quantities.conventions import centre, clamp, entries, error, factor, log_name, log_unit, points
from ae_cli.quantities.data import S, d_x, data, n
from ae_cli.quantities.forward import codes, last_layer, pre, reconstructions
from ae_cli.quantities.network import D, E, decoder, decoder_layers, every_layer, require_linear, whole_map
from ae_cli.quantities.scale import corrupted, is_on, noise
from ae_cli.support.errors import Inapplicable, InputError, Missing

ERRORS = Family("Errors", follows_weights=True)

_SATURATED_LOGIT = 10
_MOST_ENTRIES_WORKED = 4


@ERRORS.rule("residuals", PerPoint("d_x"), "the residuals", "r", heading="residual")
def residuals(s: Scope) -> Matrix:
    """x − x̂."""
    return data(s) - reconstructions(s)


@residuals.worked
def _(s: Scope) -> Working:
    yield "The residual is what the reconstruction misses" + (" of the clean point." if s.gives(corrupted) else ".")
    yield first_point(n(s))("r_p = x_p - xhat_p", x_p=data(s).row(0), xhat_p=reconstructions(s).row(0))
    yield from for_each_point("r", residuals(s))


@residuals.slip("lost the sign: this is x̂ − x")
def _(s: Scope) -> Matrix:
    return -residuals(s)


def logits(s: Scope) -> Matrix | None:
    """What goes into the last sigmoid, if the cross-entropy can be taken straight from it."""
    if not decoder_layers(s) or decoder_layers(s)[-1].activation != "sigmoid" or centre(s) or clamp(s) is not None:
        return None
    return None if s.stands_in(reconstructions) else pre(s, last_layer(s))


def clamped(s: Scope, x: Number) -> Number:
    margin = clamp(s)
    return x if margin is None else min(max(x, margin), 1 - margin)


def _require_probabilities(s: Scope, quantity: Quantity[Matrix]) -> None:
    matrix = quantity(s)
    for position, cell in enumerate(matrix.cells):
        if not cell.is_symbolic and (cell < 0 or cell > 1):
            row, column = divmod(position, matrix.cols)
            mend = "scale it, or use the squared error" if s.gives(quantity) else "end the decoder with a sigmoid"
            raise InputError(
                f"the cross-entropy needs values from 0 to 1, but `{quantity.name}[{row + 1},{column + 1}]` is "
                f"{spelling.brief(cell)}; {mend}",
                s.place(quantity, row=row if matrix.rows > 1 else column) or s.place(decoder, D),
            )


def _weighted(weight: Number, surprise: Number) -> Number:
    """0 · log 0 is 0."""
    return ZERO if surprise.is_infinite and not weight.sign() else weight * surprise


@ERRORS.step("the cross-entropy of each entry")
def cross_entropies(s: Scope) -> Matrix:
    def of_probability(x: Number, guess: Number) -> Number:
        held = clamped(s, guess)
        return _weighted(x, -functions.ln(held)) + _weighted(1 - x, -functions.ln(1 - held))

    def of_logit(x: Number, a: Number) -> Number:
        return x * functions.softplus(-a) + (1 - x) * functions.softplus(a)

    if is_on(s, noise):
        raise Inapplicable("under Gaussian `noise` only the squared error has a closed form", s.place(noise))
    _require_probabilities(s, data)
    if before := logits(s):
        return data(s).map(of_logit, before) / log_unit(s)
    _require_probabilities(s, reconstructions)
    return data(s).map(of_probability, reconstructions(s)) / log_unit(s)


@cross_entropies.worked
def _(s: Scope) -> Working:
    log, before = log_name(s), logits(s)
    tex = {"ln": r"\ln", "log2": r"\log_2", "log10": r"\log_{10}"}[log]
    yield (
        f"An entry costs $-x {tex} \\hat{{x}} - (1 - x) {tex}(1 - \\hat{{x}})$. Where the target is 0 or 1 only one "
        "term remains: the surprise at the right answer." + " These are the first point's entries." * (n(s) > 1)
    )
    for j in range(min(d_x(s), _MOST_ENTRIES_WORKED)):
        at, x, guess = Lines(j=j + 1 if d_x(s) > 1 else ""), data(s)[0, j], reconstructions(s)[0, j]
        on, off = f"{log}(xhat_j)", f"{log}(1 - xhat_j)"
        operands: dict[str, Operand] = {"x_j": x, "xhat_j": clamped(s, guess)}
        if clamp(s) is not None and clamped(s, guess).compare(guess):
            yield say("The clamp moves the reconstruction from @ to @.", guess, clamped(s, guess))
        if before and not before.is_symbolic and abs(before[0, j]) > _SATURATED_LOGIT:
            yield "The sigmoid is too close to its end to write down, so work from its input $a$."
            on, off, operands["a_j"] = f"{log}(sigmoid(a_j))", f"{log}(sigmoid(-a_j))", before[0, j]
        formula = f"-{off}" if x.is_plain_zero else f"-{on}" if scale.is_one(x) else f"-x_j * {on} - (1 - x_j) * {off}"
        yield (step := at(f"q_j = {formula}", **operands))
        if isinstance(step.result, Number) and step.result.is_infinite:
            yield "The model was certain and wrong, and the logarithm of 0 has no finite value."
    if n(s) == 1 and d_x(s) > _MOST_ENTRIES_WORKED:
        yield line.state("q", cross_entropies(s).row(0))
    yield from for_each_point("q", cross_entropies(s))


@cross_entropies.slip("lost the minus sign of the cross-entropy")
def _(s: Scope) -> Matrix:
    return -cross_entropies(s)


@cross_entropies.slip("left out the (1 − x) term of the cross-entropy")
def _(s: Scope) -> Matrix:
    hits = data(s).map(lambda x, guess: _weighted(x, -functions.ln(clamped(s, guess))), reconstructions(s))
    return hits / log_unit(s)


@ERRORS.step("the noise that reaches each entry")
def passed_noise(s: Scope) -> Matrix:
    """The variance of each entry of a reconstruction."""
    require_linear(s, "Gaussian `noise`")
    return whole_map(s).times(whole_map(s)).row_sums() * noise(s)


@passed_noise.worked
def explain_passed_noise(s: Scope) -> Working:
    yield (
        "The noise passes through $M$. Each entry of the output gets the variance $\\nu$ times the sum of the "
        "squares in its row of $M$."
    )
    yield line("v = nu * diag(M * transpose(M))", nu=noise(s), M=whole_map(s))


@passed_noise.slip("left out the noise")
def without_noise(s: Scope) -> Matrix:
    return passed_noise(s) * 0


def squared_errors(s: Scope) -> Matrix:
    """Under `noise`, their expectations."""
    squares = residuals(s).times(residuals(s))
    return squares + passed_noise(s).repeated(squares.rows) if is_on(s, noise) else squares


@ERRORS.rule("entry_errors", PerPoint("d_x", EXTENDED), "the error of each entry", "q")
def entry_errors(s: Scope) -> Matrix:
    """Each entry's squared residual or cross-entropy, as `error` says."""
    return cross_entropies(s) if error(s) == "bce" else squared_errors(s)


@entry_errors.worked
def explain_entry_errors(s: Scope) -> Working:
    if error(s) == "squared":
        yield "Square each entry of the residual, so that misses of either sign count."
        if is_on(s, noise):
            yield "The noise is independent of the point, so on average it adds its variance."
            yield first_point(n(s))("q_p = hadamard(r_p, r_p) + v", r_p=residuals(s).row(0), v=passed_noise(s))
        else:
            yield first_point(n(s))("q_p = hadamard(r_p, r_p)", r_p=residuals(s).row(0))
        yield from for_each_point("q", entry_errors(s))


@entry_errors.slip("did not square the residuals")
def _(s: Scope) -> Matrix | None:
    return residuals(s).map(abs) if error(s) == "squared" else None


@ERRORS.rule("errors", Vector("n", EXTENDED), "the error of each point", "e", heading="error")
def errors(s: Scope) -> Matrix:
    """Each point's `entry_errors`, summed or averaged as `entries` says, times `factor`."""
    return entry_errors(s).row_sums() * scale.entry_weight(s)


def _point_error(s: Scope, symbol: str) -> Working:
    how = "mean" if entries(s) == "mean" else "sum"
    times = "" if scale.is_one(factor(s)) else ", times the factor $c$"
    if error(s) == "squared" and not s.gives(entry_errors) and not is_on(s, noise):
        yield f"A point's error is the {how} of the squares of its residual's entries{times}."
        first = residuals(s).row(0)
        formula, operands = "norm(r_p)^2", dict[str, Operand](r_p=first)
    else:
        yield f"A point's error is the {how} of its entries' errors{times}."
        formula, operands = written_sum("q", entry_errors(s).row(0).cells, r"\sum_j q_j")
    formula, scales = scale.over_entries(s, formula)
    yield first_point(n(s))(f"{symbol} = {formula}", **operands, **scales)


@errors.worked
def _(s: Scope) -> Working:
    yield from _point_error(s, "e_p")
    yield from for_each_point("e", errors(s).T)


@ERRORS.rule("loss", Scalar(EXTENDED), "the loss", "L")
def loss(s: Scope) -> Number:
    """The `errors`, averaged or summed as `points` says. Without data it is found from S."""
    return errors(s).sum() * scale.point_weight(s, len(errors(s)))


def _noise_term(s: Scope) -> Number:
    if not is_on(s, noise):
        return ZERO
    scale.require_squared(s, "Gaussian `noise`")
    require_linear(s, "Gaussian `noise`")
    return scale.noise_weight(s) * whole_map(s).squared_norm()


@loss.way
def _(s: Scope) -> Number:
    if s.gives(data):
        raise Missing("it needs a model")
    return _loss_from_S(s)


def _loss_from_S(s: Scope) -> Number:
    if s.gives(corrupted) or not s.has(S):
        raise Missing("it needs `data`")
    missed = missed_map(s)
    return (missed @ S(s)).dot(missed) * scale.trace_scale(s) + _noise_term(s)


def missed_map(s: Scope) -> Matrix:
    """I − DE, for a model whose loss depends on the points only through S."""
    if error(s) != "squared" or any(each.b or each.activation != "linear" for each in every_layer(s).values()):
        raise Missing("it needs `data`, since S settles only the squared error of a linear model without bias")
    return Matrix.identity(d_x(s)) - whole_map(s)


@loss.worked
def _(s: Scope) -> Working:
    is_from_S = not s.gives(data, errors, entry_errors, residuals)
    symbol = "L_clean" if is_from_S and is_on(s, noise) else "L"
    if is_from_S:
        yield "A point's residual is $(I - M)x$, so the mean of its squared length can be read from $S$."
        formula, operands = scale.in_loss_units(s, "trace((I - M) * S * transpose(I - M))")
        unit = Term("I", Matrix.identity(d_x(s)))
        yield line(f"{symbol} = {formula}", I=unit, M=whole_map(s), S=S(s), **operands)
    elif n(s) == 1 and not s.gives(errors) and not s.asks("errors"):
        reason, result = _point_error(s, symbol)
        yield f"{reason} With one point, that is the loss."
        yield result
    else:
        yield f"The loss is the {points(s)} of the points' errors."
        formula, operands = written_sum("e", errors(s).cells, r"\sum_i e_i")
        yield line(f"{symbol} = {scale.over_points(s, formula, n(s))}", n=n(s), **operands)
    if is_from_S and is_on(s, noise):
        yield "The noise passes through $M$ and is independent of the point, so on average it adds its own error."
        weight = scale.noise_weight(s) / noise(s)
        yield from scale.noise_weight_in_words(s)
        formula = "L_clean + " + "k * " * (not scale.is_one(weight)) + "nu * norm(M)^2"
        yield line(f"L = {formula}", L_clean=loss(s) - _noise_term(s), k=weight, nu=noise(s), M=whole_map(s))


@loss.route("the loss point by point equals the trace formula")
def _(s: Scope) -> Number | None:
    return _loss_from_S(s) if s.gives(data) and not s.gives(reconstructions, codes) else None


@loss.route("the loss equals the trace formula multiplied out")
def _(s: Scope) -> Number | None:
    return None if s.gives(data) else scale.linear_loss(s, D(s), E(s))


@loss.slip("took the length of each residual, not its square")
def _(s: Scope) -> Number | None:
    if error(s) != "squared" or n(s) > 100:
        return None
    return errors(s).map(functions.sqrt).sum() * scale.point_weight(s, n(s))


@ERRORS.rule("mse", Scalar(), "the mean squared error", "MSE")
def mse(s: Scope) -> Number:
    """The mean of the squared residuals over every entry, whatever `loss` is."""
    clean = residuals(s).squared_norm() / len(residuals(s))
    return clean + passed_noise(s).sum() / len(passed_noise(s)) if is_on(s, noise) else clean


@mse.worked
def _(s: Scope) -> Working:
    yield "Square every entry of the residual, and average over all $N$ of them."
    count = len(residuals(s))
    if is_on(s, noise):
        yield "The noise adds the mean of its variances."
        squares, variances = Term(r"\sum r^2", residuals(s).squared_norm()), Term(r"\sum v", passed_noise(s).sum())
        yield line("MSE = squares / N + variances / d_x", squares=squares, variances=variances, N=count, d_x=d_x(s))
    elif count <= _MOST_ENTRIES_WORKED:
        operands = {f"r_{j}": cell for j, cell in enumerate(residuals(s).cells, 1)}
        yield line(f"MSE = ({' + '.join(f'{name}^2' for name in operands)}) / N", N=count, **operands)
    else:
        yield line("MSE = total / N", total=Term(r"\sum r^2", residuals(s).squared_norm()), N=count)


@mse.route("the mean squared error equals its square multiplied out")
def _(s: Scope) -> Number:
    x, guess = data(s), reconstructions(s)
    let_in = noise(s) * whole_map(s).squared_norm() / x.cols if is_on(s, noise) else ZERO
    return (x.squared_norm() - x.dot(guess) * 2 + guess.squared_norm()) / len(x) + let_in


@mse.slip("summed over the entries instead of averaging")
def _(s: Scope) -> Number:
    return mse(s) * len(residuals(s))


@mse.slip("divided by the number of points, not of entries")
def _(s: Scope) -> Number:
    return mse(s) * residuals(s).cols


@mse.slip("took the square root")
def _(s: Scope) -> Number:
    return functions.sqrt(mse(s))


@ERRORS.rule("bce", Scalar(EXTENDED), "the binary cross-entropy", "BCE")
def bce(s: Scope) -> Number:
    """The mean of −x log x̂ − (1 − x) log(1 − x̂) over every entry, whatever `loss` is."""
    return cross_entropies(s).sum() / len(cross_entropies(s))


@bce.worked
def _(s: Scope) -> Working:
    costs = cross_entropies(s).cells
    if len(costs) == 1:
        yield "There is one entry, so the mean over the entries is its cost."
        yield line("BCE = q", q=costs[0])
        return
    yield "Average over all $N$ entries."
    formula, operands = written_sum("q", costs, r"\sum q", spelled_out=n(s) == 1)
    yield line(f"BCE = {formula} / N", N=len(costs), **operands)


@bce.route("the cross-entropy is the log of the likelihood, negated")
def _(s: Scope) -> Number | None:
    if not all(x.is_plain_zero or scale.is_one(x) for x in data(s).cells) or logits(s):
        return None
    likelihood = Number.of(1)
    for x, guess in zip(data(s).cells, reconstructions(s).cells, strict=True):
        likelihood = (likelihood * clamped(s, 1 - guess if x.is_plain_zero else guess)).bounded()
    return -functions.ln(likelihood) / log_unit(s) / len(data(s))


@bce.slip("summed over the entries instead of averaging")
def _(s: Scope) -> Number:
    return cross_entropies(s).sum()
