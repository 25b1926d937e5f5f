"""Random networks, with their objective written out in NumPy, apart from the rules."""

import numpy as np
from support import tenths

# Each takes complex numbers, so that a complex step can differentiate it. The second function is the slope.
_ACTIVATIONS = {
    "linear": (lambda a: a, np.ones_like),
    "relu": (lambda a: a * (a.real > 0), lambda a: 1.0 * (a.real > 0)),
    "sigmoid": (lambda a: 1 / (1 + np.exp(-a)), lambda a: np.exp(-a) / (1 + np.exp(-a)) ** 2),
    "tanh": (np.tanh, lambda a: 1 / np.cosh(a) ** 2),
}


class Network:
    """`weights` maps addresses such as `layers[1].W` to arrays, always as Wx."""

    def __init__(self, seed):
        draw = self.draw = np.random.default_rng(seed)
        count, size, depth = draw.integers(1, 4), draw.integers(1, 4), int(draw.integers(1, 3))
        kind = draw.choice(["plain", "tied", "variational"], p=[0.5, 0.25, 0.25])
        self.is_tied, self.is_variational = kind == "tied", kind == "variational"
        self.conventions = {
            "error": draw.choice(["squared", "bce"]),
            "entries": draw.choice(["sum", "mean"]),
            "points": draw.choice(["sum", "mean"]),
            "factor": draw.choice([1, 0.5]),
            "log": draw.choice(["e", "2"]),
            "product": draw.choice(["Wx", "xW"]),
        }
        is_bce = self.conventions["error"] == "bce"
        self.conventions["centre"] = bool(not is_bce and draw.random() < 0.3)
        self.data = draw.integers(0, 5, (count, size)) / 4 if is_bce else tenths(draw, count, size)
        self.givens = {"data": self.data, "tied": self.is_tied, "learning_rate": 0.05}
        self._draw_layers([size, *draw.integers(1, 4, depth)], is_bce)
        self._draw_penalties()

    def _draw_layers(self, widths, is_bce):
        self.weights, self.activations = {}, {}
        depth, code = len(widths) - 1, widths[-1]
        self.encoder = [f"layers[{i + 1}]" for i in range(depth)]
        self.decoder = [f"layers[{depth + i + 1}]" for i in range(depth)]
        self.heads = ["mu_head", "log_variance_head"] * self.is_variational
        path = [*widths, *widths[-2::-1]]
        shapes = {name: (path[i + 1], path[i]) for i, name in enumerate(self.encoder + self.decoder)}
        for name, shape in (shapes | dict.fromkeys(self.heads, (code, code))).items():
            self.activations[name] = "linear" if name in self.heads else self.draw.choice(list(_ACTIVATIONS))
            if not (self.is_tied and name in self.decoder):
                self.weights[f"{name}.W"] = tenths(self.draw, *shape, reach=8) + 0.013
            if self.draw.random() < 0.6:
                self.weights[f"{name}.b"] = tenths(self.draw, shape[0], reach=5) + 0.0007
        if is_bce:
            self.activations[self.decoder[-1]] = "sigmoid"
        if self.is_variational:
            self.givens |= {"epsilon": tenths(self.draw, len(self.data), code), "kl_weight": 0.7}

    def _draw_penalties(self):
        options = {"weight_decay": 0.1, "l1": 0.2, "corrupted": tenths(self.draw, *self.data.shape)}
        options |= {} if self.is_variational else {"contraction": 0.3}
        self.givens |= {name: value for name, value in options.items() if self.draw.random() < 0.35}
        if self.activations[self.encoder[-1]] == "sigmoid" and not self.is_variational:
            self.givens |= {"sparsity_target": 0.2, "sparsity_weight": 0.6}

    def as_written(self, address, array):
        return array.T if address.endswith("W") and self.conventions["product"] == "xW" else array

    def problem(self, find):
        def layers(names):
            stated = {key: self.as_written(key, array.round(6)) for key, array in self.weights.items()}
            return [
                {key[-1]: array for key, array in stated.items() if key[:-2] == name}
                | {"activation": self.activations[name]}
                for name in names
            ]

        model = {"encoder": layers(self.encoder), "decoder": layers(self.decoder)}
        model |= {name: layers([name])[0] for name in self.heads}
        return {"conventions": self.conventions, "given": self.givens | model, "find": find}

    def objective(self, weights):
        rules, given = self.conventions, self.givens
        over_points = np.mean if rules["points"] == "mean" else np.sum
        unit = np.log(2) if rules["log"] == "2" else 1
        mean = self.data.mean(axis=0) * rules["centre"]

        def through(name, inputs):
            is_borrowed = f"{name}.W" not in weights
            W = weights[f"{self.encoder[::-1][self.decoder.index(name)]}.W"].T if is_borrowed else weights[f"{name}.W"]
            pre = inputs @ W.T + weights.get(f"{name}.b", 0)
            apply, slope = _ACTIVATIONS[self.activations[name]]
            return apply(pre), slope(pre)[:, :, None] * W

        code, jacobian, total = given.get("corrupted", self.data) - mean, np.eye(len(mean)), 0
        for name in self.encoder:
            code, stretch = through(name, code)
            jacobian = stretch @ jacobian
        if self.is_variational:
            mu, log_variance = (through(name, code)[0] for name in self.heads)
            code = mu + np.exp(log_variance / 2) * given["epsilon"]
            divergence = (mu**2 + np.exp(log_variance) - 1 - log_variance).sum(axis=1) / 2 / unit
            total += given["kl_weight"] * over_points(divergence)
        guess = code
        for name in self.decoder:
            guess = through(name, guess)[0]
        guess, x = guess + mean, self.data
        if rules["error"] == "bce":
            errors = -(x * np.log(guess) + (1 - x) * np.log(1 - guess)) / unit
        else:
            errors = (x - guess) ** 2
        total += rules["factor"] * over_points(getattr(errors, rules["entries"])(axis=1))
        total += given.get("weight_decay", 0) * sum((W**2).sum() for key, W in weights.items() if key.endswith("W"))
        total += given.get("l1", 0) * over_points((code * np.sign(code.real)).sum(axis=1))
        total += given.get("contraction", 0) * over_points((jacobian**2).sum(axis=(1, 2)))
        if target := given.get("sparsity_target"):
            active = code.mean(axis=0)
            divergence = target * np.log(target / active) + (1 - target) * np.log((1 - target) / (1 - active))
            total += given["sparsity_weight"] * divergence.sum() / unit
        return total

    def gradients(self, weights):
        """By the complex step, which knows no chain rule."""
        found = {key: np.zeros(array.shape) for key, array in weights.items()}
        for key, array in weights.items():
            for index in np.ndindex(array.shape):
                nudged = array.astype(complex)
                nudged[index] += 1e-30j
                found[key][index] = np.imag(self.objective(weights | {key: nudged})) / 1e-30
        return found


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
