"""What is added to the loss to make the objective."""

from ae_cli.formula.values import as_number
from ae_cli.graph.quantity import Family, Quantity
from ae_cli.graph.scope import Scope
from ae_cli.graph.shapes import EXTENDED, NOT_NEGATIVE, PROBABILITY, MatrixPerPoint, Scalar, Vector
from ae_cli.graph.working import Lines, Operand, Term, Working, first_point, for_each_point, line
from ae_cli.numeric import functions, spelling
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import ZERO, Number, total
from ae_cli.quantities.activations import ACTIVATIONS
from ae_cli.quantities.conventions import log_name, log_unit
from ae_cli.quantities.data import centred, d_x, n
from ae_cli.quantities.errors import loss
from ae_cli.quantities.forward import code_layer, codes, is_at_a_kink, out, output_name, table_name
from ae_cli.quantities.network import layer, own_weights, tied, weights_on_a_column
from ae_cli.quantities.scale import corrupted, is_on, noise, over_points, point_weight
from ae_cli.quantities.variational import is_variational, kl, kl_weight
from ae_cli.support import limits
from ae_cli.support.errors import Inapplicable, InputError, Missing

REGULARISED = Family("Regularised", follows_weights=True)

_MOST_UNITS_WORKED = 3
_NUDGE = Number.of(1, 10**35)


def _weight(name: str, phrase: str, symbol: str, doc: str, term: str) -> Quantity[Number]:
    weight = REGULARISED.given(name, Scalar(NOT_NEGATIVE), phrase, symbol, doc, default=ZERO)
    weight.defined(lambda s: f"The objective adds {term} to the loss." if is_on(s, weight) else None)
    return weight


weight_decay = _weight(
    "weight_decay",
    "the weight decay",
    "lambda_w",
    "Multiplies the sum of the squared weights.",
    r"$\lambda_w$ times the sum of the squared weights (not the biases)",
)
l1 = _weight(
    "l1",
    "the weight of the L1 penalty",
    "lambda_z",
    "Multiplies Σ|z| for each point.",
    r"each point's $\lambda_z \sum_j |z_j|$",
)
contraction = _weight(
    "contraction",
    "the weight of the contraction",
    "lambda_c",
    "Multiplies each ‖`jacobian`‖².",
    r"each point's $\lambda_c \sum_{j,k} (\partial z_j / \partial x_k)^2$",
)
sparsity_target: Quantity[Number] = REGULARISED.given(
    "sparsity_target", Scalar(PROBABILITY), "the target activity", "rho", "The mean activity wanted of each unit."
)
sparsity_weight: Quantity[Number] = REGULARISED.given(
    "sparsity_weight",
    Scalar(NOT_NEGATIVE),
    "the weight of sparsity",
    "lambda_s",
    "Multiplies the sum of `sparsity_kl`.",
)


@sparsity_target.defined
def _(s: Scope) -> str:
    weighted = r" The objective adds $\lambda_s \sum_j K_j$ to the loss." * s.gives(sparsity_weight)
    return rf"A unit with mean code $\hat{{\rho}}_j$ has $K_j = \text{{KL}}(\rho \,\|\, \hat{{\rho}}_j)$.{weighted}"


def is_sparse(s: Scope) -> bool:
    """A target with no weight is an error where a penalty is needed, never a silent zero."""
    return s.gives(sparsity_target, sparsity_weight) and is_on(s, sparsity_weight)


def outright(s: Scope) -> list[str]:
    """The penalties that are given as a bare number, with nothing that they are made of."""
    if not s.gives(kl, penalty) or is_variational(s):
        return []
    has_terms = s.gives(weight_decay, l1, contraction, sparsity_weight)
    return ["kl"] if s.gives(kl) else [] if has_terms else ["penalty"]


def active_penalties(s: Scope) -> list[str]:
    """The names of the givens that put a penalty on this problem."""
    if is_on(s, noise) and (is_on(s, l1) or is_sparse(s)):
        raise Inapplicable("a penalty on the code has no closed form under Gaussian `noise`", s.place(noise))
    names = [weight.name for weight in (weight_decay, l1, contraction) if is_on(s, weight)]
    return names + ["sparsity_weight"] * is_sparse(s) + ["mu"] * is_variational(s) + outright(s)


@REGULARISED.step("the slope of layer {i}'s activation", "i")
def slopes(s: Scope, i: int) -> Matrix:
    return out(s, i).map(ACTIVATIONS[layer(s, i).activation].slope)


@slopes.worked
def _(s: Scope, i: int) -> Working:
    activation, at, name = layer(s, i).activation, first_point(out(s, i).rows), f"s_p__{i}"
    if activation == "relu":
        yield "ReLU has slope 1 where its input was positive, and 0 elsewhere: a silent unit passes nothing back."
        yield at.state(name, slopes(s, i).row(0))
    elif activation != "linear":
        yield f"The slope of the {activation} can be found from its own output."
        formula = ACTIVATIONS[activation].slope_formula
        yield at(f"{name} = {formula}", out=Term(at.symbol(output_name(s, i)), out(s, i).row(0)))
    if activation != "linear":
        yield from for_each_point(table_name(name), slopes(s, i))


@REGULARISED.step("the Jacobian of layer {i}'s output", "i")
def stretches(s: Scope, i: int) -> tuple[Matrix, ...]:
    """For each point, the derivative of layer i's output by the input."""
    limits.ENTRIES.enforce(len(out(s, i)) * layer(s, 1).W.cols)
    W, rows = layer(s, i).W, slopes(s, i).each_row()
    scaled = [Matrix.diagonal(row.cells) @ W for row in rows]
    return tuple(scaled if i == 1 else map(Matrix.__matmul__, scaled, stretches(s, i - 1)))


@REGULARISED.rule("jacobian", MatrixPerPoint(), "the Jacobian of the code", "G")
def jacobian(s: Scope) -> tuple[Matrix, ...]:
    """The derivative of the code by the input: d_z × d_x for each point."""
    if is_variational(s):
        raise Inapplicable("a sampled code has no Jacobian here; leave out `contraction`", s.place(contraction))
    if not code_layer(s):
        raise Missing("it needs an encoder; add `E` or `encoder` under `given`")
    return stretches(s, code_layer(s))


def slope_factor(s: Scope, i: int) -> tuple[str, dict[str, Operand]]:
    """The first point's slopes, as the start of a product."""
    if layer(s, i).activation == "linear":
        return "", {}
    return f"diag(s_p__{i}) * ", {f"s_p__{i}": slopes(s, i).row(0)}


@stretches.worked
def explain_layer_jacobian(s: Scope, i: int) -> Working:
    yield "By the chain rule, each layer contributes its weights, with each row scaled by that unit's slope."
    (scaled, operands), (weights, more) = slope_factor(s, i), weights_on_a_column(s, i)
    formula = scaled + weights
    if i > 1:
        formula += f" * G_p__{i - 1}"
        more[f"G_p__{i - 1}"] = stretches(s, i - 1)[0]
    symbol, count = "G_p" if i == code_layer(s) else f"G_p__{i}", len(stretches(s, i))
    yield first_point(count)(f"{symbol} = {formula}", **operands, **more)
    if count > 1 and i == code_layer(s):
        yield from for_each_point(r"\|G\|^2", Matrix.vector(each.squared_norm() for each in stretches(s, i)).T)


@stretches.titled
def title_layer_jacobian(s: Scope, i: int) -> str | None:
    return "the Jacobian of the code" if i == code_layer(s) else None


@jacobian.route("the Jacobian agrees with finite differences of the code")
def _(s: Scope) -> bool | None:
    if s.gives(corrupted) or is_at_a_kink(s, range(1, code_layer(s) + 1)):
        return None
    way = Matrix.of([[j + 1] for j in range(d_x(s))])
    step = way.flattened().repeated(n(s)) * _NUDGE
    below, above = (codes(s.moved({centred: centred(s) + step * sign})) for sign in (-1, 1))
    slopes = Matrix.stack([each @ way for each in jacobian(s)])
    return ((above - below) / _NUDGE / 2 - slopes).map(lambda miss: Number(miss.ball)).is_negligible()


@REGULARISED.step("the mean activity of each unit")
def activity(s: Scope) -> Matrix:
    return codes(s).column_sums() / codes(s).rows


@activity.worked
def _(s: Scope) -> Working:
    yield "Average each unit of the code over the points."
    yield line("rhohat = total / n", total=Term(r"\sum_i z_i", codes(s).column_sums()), n=codes(s).rows)


@REGULARISED.rule("sparsity_kl", Vector(bounds=EXTENDED), "each unit's distance from the target activity", "K")
def sparsity_kl(s: Scope) -> Matrix:
    """KL(`sparsity_target` ‖ mean code) for each unit."""
    target = sparsity_target(s)

    def divergence(mean: Number) -> Number:
        if not mean.is_symbolic and (mean < 0 or mean > 1):
            raise InputError(
                f"sparsity needs mean codes from 0 to 1, but one is {spelling.brief(mean)}; "
                "end the encoder with a sigmoid, or use `l1`",
                s.place(codes, sparsity_target),
            )
        return -target * functions.ln(mean / target) - (1 - target) * functions.ln((1 - mean) / (1 - target))

    return activity(s).map(divergence) / log_unit(s)


@sparsity_kl.worked
def _(s: Scope) -> Working:
    yield "Treat each mean activity as the chance of a coin, and measure how far it is from the target coin."
    log, divergences = log_name(s), sparsity_kl(s)
    formula = f"rho * {log}(rho / rhohat_j) + (1 - rho) * {log}((1 - rho) / (1 - rhohat_j))"
    for j, mean in enumerate(activity(s).cells[:_MOST_UNITS_WORKED], 1):
        if divergences.cells[j - 1].is_infinite:
            yield f"Unit {j} is always off or always on, which is infinitely far from the target."
        else:
            yield Lines(j=j)(f"K_j = {formula}", rho=sparsity_target(s), rhohat_j=mean)
    if len(divergences) > _MOST_UNITS_WORKED:
        yield line.state("K", divergences)


@sparsity_kl.route("each divergence is at least Pinsker's bound, twice the squared gap")
def _(s: Scope) -> bool:
    gaps = activity(s).map(lambda mean: mean - sparsity_target(s))
    pairs = zip(sparsity_kl(s).cells, gaps.cells, strict=True)
    return all(divergence * log_unit(s) >= gap * gap * 2 for divergence, gap in pairs)


@sparsity_kl.slip("took the divergence the other way round")
def _(s: Scope) -> Matrix:
    target = sparsity_target(s)
    flipped = activity(s).map(lambda q: q * functions.ln(q / target) + (1 - q) * functions.ln((1 - q) / (1 - target)))
    return flipped / log_unit(s)


def _terms(s: Scope) -> list[tuple[Quantity[Number], Term, int]]:
    """Each penalty's weight, what it multiplies, and how many points that is summed over."""
    terms = []
    if "weight_decay" in active_penalties(s):
        squares = total(layer(s, i).W.squared_norm() for i in own_weights(s) or [1])
        terms.append((weight_decay, Term(r"\sum W^2", squares), 1))
    if is_on(s, l1):
        terms.append((l1, Term(r"\sum |z|", codes(s).map(abs).sum()), codes(s).rows))
    if is_on(s, contraction):
        terms.append((contraction, Term(r"\sum G^2", total(G.squared_norm() for G in jacobian(s))), len(jacobian(s))))
    if is_sparse(s):
        terms.append((sparsity_weight, Term(r"\sum K", sparsity_kl(s).sum()), 1))
    if (is_variational(s) or s.gives(kl)) and is_on(s, kl_weight):
        terms.append((kl_weight, Term("KL", kl(s)), 1))
    return terms


@REGULARISED.rule("penalty", Scalar(EXTENDED), "the penalty", "P")
def penalty(s: Scope) -> Number:
    """The sum of the weight decay, L1, contraction, sparsity and KL terms that the problem has."""
    return total(weight(s) * as_number(term.value) * point_weight(s, count) for weight, term, count in _terms(s))


penalty.is_open = lambda s: not active_penalties(s)

_CHARGES = {
    "weight_decay": "the square of every weight (biases go free)",
    "l1": "the size of every entry of the code",
    "contraction": "the square of every entry of the Jacobian",
    "sparsity_weight": "each unit's distance from the target",
    "kl_weight": "the code's divergence from the prior",
}


@penalty.worked
def _(s: Scope) -> Working:
    if not (terms := _terms(s)):
        yield "This problem has no penalty."
        yield line.state("P", ZERO)
        return
    once = " A tied matrix counts once." * (tied(s) and is_on(s, weight_decay))
    yield f"The penalty charges for {' and for '.join(_CHARGES[weight.name] for weight, _, _ in terms)}.{once}"
    operands: dict[str, Operand] = {"n": max(count for _, _, count in terms)}
    for weight, term, _ in terms:
        operands |= {str(weight.symbol): weight(s), f"of_{weight.name}": term}
    weighted = [(f"{weight.symbol} * " if s.gives(weight) else "", weight, count) for weight, _, count in terms]
    formula = " + ".join(over_points(s, f"{times}of_{weight.name}", count) for times, weight, count in weighted)
    yield line(f"P = {formula}", **operands)


@REGULARISED.rule("objective", Scalar(EXTENDED), "the objective", "J")
def objective(s: Scope) -> Number:
    """`loss` + `penalty`: what training lowers."""
    return loss(s) + penalty(s)


@objective.worked
def _(s: Scope) -> Working:
    yield "Training lowers the loss and the penalty together."
    yield line("J = L + P", L=loss(s), P=penalty(s))


@objective.slip("left out the penalty")
def _(s: Scope) -> Number:
    return loss(s)


@objective.slip("subtracted the penalty")
def _(s: Scope) -> Number:
    return loss(s) - penalty(s)
