"""Random linear problems."""

import numpy as np


def linear_problem(seed):
    """Small whole numbers in two to four dimensions, so that most spectra are irrational and some are degenerate."""
    draw = np.random.default_rng(seed)
    size, width = int(draw.integers(2, 5)), int(draw.integers(1, 3))
    X, E = draw.integers(-3, 4, (int(draw.integers(2, 7)), size)), draw.integers(-1, 2, (width, size))
    E[0, 0] = 1
    conventions = {
        "error": "squared",
        "centre": bool(draw.random() < 0.5),
        "divisor": draw.choice(["n", "n-1", "1"]),
        "points": draw.choice(["mean", "sum"]),
        "entries": draw.choice(["mean", "sum"]),
        "factor": draw.choice([1, 0.5]),
    }
    given = {"data": X, "E": E, "D": E.T}
    find = ["limit", "limit.map", "limit.kind", "repairs", "scores", "explained", "elbow", "optimum.map", "optimum.D"]
    shrunk = {"noise": 0.5, "weight_decay": 0.1, "learning_rate": 0.01, "descent_steps": 2}
    deep = {
        "encoder": [{"W": draw.integers(-1, 3, (2, size))}, {"W": [[1, 2]]}],
        "decoder": [{"W": draw.integers(-1, 3, (size, 1)), "b": 1}],
        "noise": 0.25,
    }
    parts = {
        "shrunk": {"given": shrunk, "find": ["mse", "errors", "optimum", "optimum.objective", "descent"]},
        "deep": {"given": deep, "find": ["layers[1].grad_W", "layers[2].grad_W", "layers[3].grad_b", "optimum"]},
    }
    return {"conventions": conventions, "given": given, "find": [*find, "stationary"], "parts": parts}
