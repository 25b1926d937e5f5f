"""The baseline for large data: ten repairs at width 8 on `sympy.Matrix`, with nothing else asked.

It takes the short cuts that hold after a repair of full rank: plain inverses, and the loss as tr S less what is kept.
"""

import csv
import sys
from pathlib import Path

import sympy


def main(table: Path) -> None:
    points = sympy.Matrix([[int(cell) for cell in row] for row in csv.reader(table.read_text().splitlines())])
    count, size = points.shape
    centred = points - sympy.ones(count, 1) * (sympy.ones(1, count) * points / count)
    S = centred.T * centred / count
    E = sympy.Matrix(8, size, lambda i, j: int(j // 8 == i))
    D = E.T
    for t in range(10):
        if t % 2 == 0:
            D = S * E.T * (E * S * E.T).inv()
        else:
            E = (D.T * D).inv() * D.T
        print(sympy.N(S.trace() - (E * S * D).trace(), 12))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
