"""Students who round, truncate, copy and guess, on a problem of each family. Their papers are worked in NumPy.

Run as `python -m helpers.simulated_class 50 150` from tests/, it prints the rates for the problems with those seeds.
"""

import csv
import math
import sys
import tempfile
from collections import Counter
from decimal import ROUND_DOWN, Decimal
from pathlib import Path

import numpy as np

from ae_cli.classroom.marked_class import Sources, mark_class

from helpers.common import as_yaml


def nonzero_tenths(draw, *shape, reach=15):
    return draw.integers(1, reach + 1, shape) * draw.choice([-1, 1], shape) / 10


def sigmoid(a):
    return 1 / (1 + np.exp(-a))


def repairs(draw):
    half = nonzero_tenths(draw, 2, 2, reach=30) + np.diag([4, 0])
    X = np.vstack([half, -half]).round(1)

    def work(r, dot=np.matmul, first=np.asarray):
        S = first(r(dot(X.T, X) / 4))
        D = r(S[0] / S[0, 0])
        loss = r(S[1, 1] - r(D[1] * S[0, 1]))
        return {"S": S, "repairs[1].D": D, "repairs[1].loss": loss, "repairs[2].E": r(D / r(dot(D, D)))}

    return {"given": {"data": X, "E": [1, 0], "D": [1, 0]}}, work


def backpropagation(draw):
    x, E, D = nonzero_tenths(draw, 3, 2)

    def work(r, dot=np.matmul, first=np.asarray):
        z = first(r(sigmoid(r(dot(E, x)))))
        rebuilt = r(D * z)
        missed = r(rebuilt - x)
        grad_D, grad_E = r(2 * missed * z), r(r(r(dot(2 * missed, D)) * r(z * (1 - z))) * x)
        found = {
            "codes": z,
            "reconstructions": rebuilt,
            "loss": r(dot(missed, missed)),
            "grad_D": grad_D,
            "grad_E": grad_E,
        }
        return found | {"descent[1].D": r(D - 0.5 * grad_D)}

    return {"given": {"data": x, "encoder": [{"W": E, "activation": "sigmoid"}], "D": D, "learning_rate": 0.5}}, work


def cross_entropy(draw):
    x, E, D = np.array([1, 0, 1]), *nonzero_tenths(draw, 2, 3)
    E[2] = abs(E[2]) + 2

    def work(r, dot=np.matmul, first=np.asarray):
        z = r(dot(E, x))
        p = first(r(sigmoid(r(D * z))))
        loss = r(r(-np.log(np.where(x, p, 1 - p))).sum())
        return {"reconstructions": p, "loss": loss, "grad_D": r((p - x) * z)}

    given = {"data": x, "E": E.round(1), "decoder": [{"W": D, "activation": "sigmoid"}]}
    return {"given": given, "conventions": {"error": "bce"}}, work


def variational(draw):
    x, mu, log_variance, epsilon, D = nonzero_tenths(draw, 5, 2)

    def work(r, dot=np.matmul, first=np.asarray):
        sigma = first(r(np.exp(log_variance / 2)))
        z = r(mu + sigma * epsilon)
        missed = r(r(D * z) - x)
        loss, kl = r(dot(missed, missed)), r((r(np.exp(log_variance)) + mu**2 - 1 - log_variance).sum() / 2)
        return {"sigma": sigma, "sample": z, "loss": loss, "kl": kl, "objective": r(loss + kl)}

    return {"given": {"data": x, "mu": mu, "log_variance": log_variance, "epsilon": epsilon, "D": np.diag(D)}}, work


def components(draw):
    (a, c), b = draw.integers(3, 10, 2), draw.integers(1, 3)
    point = nonzero_tenths(draw, 2, reach=30)

    def work(r, dot=np.matmul, first=np.asarray):
        root = r(math.sqrt((a - c) ** 2 + 4 * b * b))
        values = first(r(np.array([a + c + root, a + c - root]) / 2))
        v = np.array([b, r(values[0] - a)])
        u = r(v / r(np.linalg.norm(v)))
        found = {"eigenvalues": values, "explained[1]": r(values[0] / (a + c)), "eigenvectors[1]": u}
        return found | {"new.scores": r(dot(u, point))}

    return {"given": {"S": [[a, b], [b, c]], "d_z": 1, "new_data": point}}, work


def convolution(draw):
    image, kernel = draw.integers(1, 10, (3, 3)) / 10, nonzero_tenths(draw, 2, 2)
    back = nonzero_tenths(draw, 2, 2)

    def work(r, dot=np.matmul, first=np.asarray):
        windows = [[image[i : i + 2, j : j + 2].ravel() for j in range(2)] for i in range(2)]
        z = first(r(np.tanh([[dot(window, kernel.ravel()) for window in row] for row in windows])))
        rebuilt = np.zeros((3, 3))
        for i, j in np.ndindex(2, 2):
            rebuilt[i : i + 2, j : j + 2] += z[i, j] * back
        missed = (r(rebuilt) - image).ravel()
        return {"codes": z, "reconstructions": r(rebuilt), "loss": r(dot(missed, missed))}

    layers = {
        "encoder": [{"conv": 1, "W": kernel, "activation": "tanh"}],
        "decoder": [{"conv_transpose": 1, "W": back}],
    }
    return {"given": {"data": image, "input_shape": [3, 3]} | layers}, work


FAMILIES = [repairs, backpropagation, cross_entropy, variational, components, convolution]


def to_decimals(x):
    return np.round(x, 3)


def to_figures(x):
    return np.vectorize(lambda entry: float(f"{entry:.3g}"))(x)


def with_each_product_rounded(left, right):
    left = np.asarray(left)
    return to_figures(left[..., None] * right).sum(-2) if np.ndim(right) == 2 else to_figures(left * right).sum(-1)


def with_an_error(value):
    """Its first entry is a tenth too small."""
    wrong = np.array(value, dtype=float)
    wrong.flat[0] = to_figures(wrong.flat[0] * 0.9)
    return wrong


def cut_at_three_figures(entry):
    digits = Decimal(f"{entry:.10g}")
    return f"{digits.quantize(Decimal(1).scaleb(digits.adjusted() - 2), ROUND_DOWN):f}"


def typed(value, spell="{:.10g}".format):
    return "; ".join(", ".join(map(spell, row)) for row in np.atleast_2d(value))


def papers(problem, work, draw):
    """By habit. Those who do no work are never right, except by chance."""
    true = work(np.asarray)
    shown = [np.array(value) for value in problem["given"].values() if np.array(value).dtype != object]

    def copied(value):
        return next((each for each in shown if each.shape == np.shape(value)), np.full(np.shape(value), 2.5))

    def written(answer, *spell):
        return [typed(answer(value), *spell) for value in true.values()]

    def out_at_the_end(factor):
        last = written(lambda value: to_figures(value * factor + 0.002 * np.sign(value)))[-1]
        return [*[""] * (len(true) - 1), last]

    return {
        "rounds to three decimals": [*map(typed, work(to_decimals).values())],
        "rounds to three figures": [*map(typed, work(to_figures).values())],
        "rounds every product": [*map(typed, work(to_figures, with_each_product_rounded).values())],
        "errs, and goes on rightly": [*map(typed, work(to_figures, first=with_an_error).values())],
        "truncates": written(np.asarray, cut_at_three_figures),
        "copies the givens": written(copied),
        "writes ones": written(lambda value: np.eye(len(value)) if np.ndim(value) == 2 else np.ones(np.shape(value))),
        "guesses": written(lambda value: draw.uniform(-3, 3, np.shape(value)).round(2)),
        "is 5% out at the end": out_at_the_end(1.05),
        "is 2% out at the end": out_at_the_end(1.02),
    }


RIGHT = (
    "rounds to three decimals",
    "rounds to three figures",
    "rounds every product",
    "errs, and goes on rightly",
    "truncates",
)


def outcome(answer, deserves_marks):
    if answer.judgement.verdict.earns_marks == deserves_marks:
        return "fair"
    return "review" if answer.waits else "unfair"


def marked(problem, header, rows, folder):
    with (folder / "r.csv").open("w", newline="") as sheet:
        csv.writer(sheet).writerows([["student", *header], *rows])
    return mark_class(problem, Sources([folder / "r.csv"])).students


def verdicts(folder, seeds):
    """How often each habit had each outcome, and the cases in which that was not the fair one."""
    counts, unfair = Counter(), []
    for family in FAMILIES:
        for seed in seeds:
            draw = np.random.default_rng(seed)
            problem, work = family(draw)
            true = work(np.asarray)
            (folder / "p.yaml").write_text(as_yaml(problem | {"find": [*true]}))
            rows = [[habit, *paper] for habit, paper in papers(problem, work, draw).items()]
            for student in marked(folder / "p.yaml", true, rows, folder):
                # The answer with the error in it is the first.
                for name, answer in list(student.answers.items())[student.id.startswith("errs") :]:
                    found = outcome(answer, student.id in RIGHT) if answer.response else "blank"
                    counts[student.id, found] += 1
                    if found == "unfair":
                        unfair.append((student.id, family.__name__, seed, name, answer.response, typed(true[name])))
    return counts, unfair


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        found, cases = verdicts(Path(scratch), range(int(sys.argv[1]), int(sys.argv[2])))
    print(*cases, *sorted(found.items()), sep="\n")
