"""A class with a variant each, in which some slip, some round and some copy. Their papers are worked in NumPy.

Run as `python -m helpers.simulated_copying 100 10 20` from tests/, it prints the rates for classes of 100, by seed.
"""

import subprocess
import sys
import tempfile
from collections import Counter
from fractions import Fraction
from itertools import cycle
from pathlib import Path

import numpy as np
import yaml

from helpers.common import AE, as_yaml
from helpers.simulated_class import marked, outcome, to_figures, typed, with_an_error


def components(S, r):
    values, vectors = np.linalg.eigh(S)
    return {"S": S, "eigenvalues": r(values[::-1]), "eigenvectors[1]": r(vectors[:, 1]), "optimum.loss": r(values[0])}


def repairs(S, r):
    D = r(S[0] / S[0, 0])
    return {"S": S, "repairs[1].D": D, "repairs[1].loss": r(S[1, 1] - D[1] * S[0, 1]), "repairs[2].E": r(D / (D @ D))}


SOURCES = [
    (components, {"data": [[1, 2], [2.2, 0.4], [-1, -2], [-2.2, -0.4]], "d_z": 1}),
    (repairs, {"data": [[1, 2], [3, 1], [-1, -2], [-3, -1]], "E": [1, 0], "D": [1, 0]}),
]
# How each finds S, from their own points, the source's and a friend's.
HONEST = {
    "forgets to divide": lambda own, source, friend: own.T @ own,
    "divides by n - 1": lambda own, source, friend: own.T @ own / 3,
    "errs in one entry": lambda own, source, friend: with_an_error(own.T @ own / 4),
    "rounds": lambda own, source, friend: own.T @ own / 4,
}
COPYING = {
    "copies the source": lambda own, source, friend: source.T @ source / 4,
    "copies a friend": lambda own, source, friend: friend.T @ friend / 4,
}


def points_in(variant):
    rows = yaml.load(variant.read_text("utf-8"), yaml.BaseLoader)["given"]["data"]
    return np.array([[float(Fraction(entry)) for entry in row] for row in rows])


def outcomes(folder, size, seed):
    """By habit: how many students were flagged, and how the answers after S fared that are not right as they stand."""
    counts = Counter()
    for work, given in SOURCES:
        questions, source, drawn = [*work(np.eye(2), np.asarray)], folder / "p.yaml", folder / f"{work.__name__}{seed}"
        source.write_text(as_yaml({"given": given, "find": questions}))
        command = ["variants", source, "-n", size, "--seed", seed, "-o", drawn]
        subprocess.run([*AE, *map(str, command)], check=True, capture_output=True)
        points = {path.name.split("-")[0]: points_in(path) for path in sorted(drawn.glob("*.yaml"))}
        habits, rows = dict(zip(points, cycle(HONEST | COPYING), strict=False)), []
        for student, friend in zip(points, np.roll([*points], 1), strict=True):
            S = (HONEST | COPYING)[habits[student]](points[student], np.array(given["data"]), points[friend])
            rows.append([student, *map(typed, work(to_figures(S), to_figures).values())])
        for student in marked(drawn, questions, rows, folder):
            habit = habits[student.id]
            counts[habit, "students"] += 1
            counts[habit, "flagged"] += bool(student.flags)
            for answer in list(student.answers.values())[1:]:
                if habit in HONEST or answer.judgement.verdict != "correct":
                    counts[habit, outcome(answer, habit in HONEST)] += 1
    return counts


if __name__ == "__main__":
    students, *seeds = map(int, sys.argv[1:])
    with tempfile.TemporaryDirectory() as scratch:
        found = sum((outcomes(Path(scratch), students, seed) for seed in range(*seeds)), Counter())
    print(*sorted(found.items()), sep="\n")
