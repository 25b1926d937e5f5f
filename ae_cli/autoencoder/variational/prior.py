"""The prior of a variational code."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ae_cli.autoencoder.data.moments import as_a_covariance
from ae_cli.autoencoder.variational.gaussians import Gaussian
from ae_cli.formula.syntax import Node, Structure
from ae_cli.graph.family import Family
from ae_cli.graph.quantity import Quantity
from ae_cli.graph.scope import Scope
from ae_cli.graph.shapes import POSITIVE, Context, Grid, Shape, Vector
from ae_cli.graph.structures import fields_of, read_fields
from ae_cli.graph.working import Stated, Statement
from ae_cli.numeric import linalg
from ae_cli.numeric.matrix import Matrix
from ae_cli.numeric.number import ONE, ZERO
from ae_cli.support import limits
from ae_cli.support.errors import InputError, Misfit, Unsuited

PRIOR = Family("Variational")


def _invertible(matrix: Matrix) -> Matrix:
    if not matrix.is_symbolic and linalg.rank(as_a_covariance(matrix)) < matrix.rows:
        raise Misfit("must have no eigenvalue of 0")
    return matrix


_SPREADS = {
    "sigma": Vector(bounds=POSITIVE),
    "variance": Vector(bounds=POSITIVE),
    "covariance": Grid(check=_invertible),
}
_SYMBOLS = {"mu": "m", "sigma": "tau", "variance": "tau^2", "covariance": "Pi"}


class Prior(NamedTuple):
    """The fields that the file gives. With none it is N(0, I)."""

    fields: Mapping[str, Matrix] = {}

    def of_width(self, width: int) -> Gaussian:
        limits.DIMENSION.enforce(width)
        for name, value in self.fields.items():
            if value.cols != width and (value.cols > 1 or name == "covariance"):
                cause = f"the prior's `{name}` is {value.size_in_words}, but the code has width {width}"
                raise Unsuited(cause, hint="make them agree")
        full = {name: Matrix.vector(value.cells * (width // value.cols)) for name, value in self.fields.items()}
        deviations = full.get("sigma", Matrix.vector([ONE] * width))
        variances = full.get("variance", deviations.times(deviations))
        covariance = self.fields.get("covariance", Matrix.diagonal(variances.cells))
        return Gaussian(full.get("mu", Matrix.vector([ZERO] * width)), covariance)


class PriorShape(Shape):
    description = "`{mu, sigma}`, `{mu, variance}` or `{mu, covariance}`"
    is_value = False
    drawn_fields = ("mu", "sigma", "variance")

    def read(self, node: Node, s: Context) -> Prior:
        if not isinstance(node, Structure):
            raise Misfit("must be a Gaussian such as {mu: 0, sigma: 2}")
        fields = read_fields(fields_of(node), {"mu": Vector(), **_SPREADS}, "`prior`", s)
        if len(_SPREADS.keys() & fields) > 1:
            raise Misfit("has its spread twice", hint="keep one of `sigma`, `variance` and `covariance`")
        return Prior(fields)


prior: Quantity[Prior] = PRIOR.given(
    "prior",
    PriorShape(),
    "the prior",
    doc="A [Gaussian](variational.md#the-prior); N(0, I) if absent.",
    default=Prior(),
)


def prior_of_width(s: Scope, width: int) -> Gaussian:
    try:
        return prior(s).of_width(width)
    except InputError as error:
        raise error.at(s.place(prior)) from None


@prior.defined
def define_the_usual_prior(s: Scope) -> str | None:
    return None if s.gives(prior) else "The prior is {normal(0, I)}."


@prior.stated
def state_prior(s: Scope) -> Iterator[Statement]:
    written = s.written(prior)
    assert isinstance(written, Structure)
    fields = [Stated(_SYMBOLS[name], fields_of(written)[name], value) for name, value in prior(s).fields.items()]
    spread = {"sigma": "standard deviation {tau}", "variance": "variance {tau^2}", "covariance": "covariance {Pi}"}
    words = next((spread[name] for name in prior(s).fields if name in spread), "variance 1")
    yield Statement(f"a Gaussian prior with mean {'{m}' if 'mu' in prior(s).fields else '0'} and {words}", fields)


@prior.slip("took N(0, I) for the prior")
def standard_prior(s: Scope) -> Prior | None:
    return Prior() if s.gives(prior) else None


@prior.slip("mixed up the prior's deviation and its variance")
def with_the_spreads_swapped(s: Scope) -> Prior | None:
    other = {"sigma": "variance", "variance": "sigma"}
    fields = prior(s).fields
    return Prior({other.get(name, name): value for name, value in fields.items()}) if other.keys() & fields else None
