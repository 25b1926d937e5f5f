"""Measure each ratio in docs/speed.md, all within this one run. Exits with 1 if one is over its target.

python benchmarks/run.py [WORD...]      only the groups whose names contain a word
"""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import inputs
import yaml

AE = str(Path(sys.executable).with_name("ae"))
IMPORTS = [sys.executable, "-c", "import sympy, typer, rich.console, rich.table"]
SOLVE = [AE, "solve", inputs.I12_B01]
# A child's peak memory starts from its parent's, so a small process stands between this one and the command.
_MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float


class Ratio(NamedTuple):
    work: str
    measured: float
    against: str
    target: float | None


def cost(command: list[str | Path], repeats: int = 1, before: Callable[[], object] = tuple) -> Cost:
    """The best of `repeats` runs of the whole process."""
    costs = []
    for _ in range(repeats):
        before()
        seconds, peak = subprocess.check_output([sys.executable, "-c", _MEASURE, *command], text=True).split()
        costs.append(Cost(float(seconds), int(peak) / (2**20 if sys.platform == "darwin" else 2**10)))
    return min(costs)


def start_up(folder: Path, solve: float) -> Iterator[Ratio]:
    imports = cost(IMPORTS, 7).seconds
    yield Ratio("`ae solve problems/i12-b01.yaml`", solve / imports, "the imports", 1.4)
    yield Ratio("`ae --help`", cost([AE, "--help"], 7).seconds / imports, "the imports", 0.6)


def descent_and_key(folder: Path, solve: float) -> Iterator[Ratio]:
    yield Ratio(
        "4,000 steps of descent", cost([AE, "solve", inputs.descent(folder)], 3).seconds / solve, "one solve", 5
    )
    key = cost([AE, "key", inputs.I12_B01.parent, "-o", folder / "key.pdf"], 3)
    yield Ratio("the PDF key of all of `problems/`", key.seconds / solve, "one solve", 10)


def _growth(what: str, small: Cost, large: Cost) -> Iterator[Ratio]:
    yield Ratio(f"ten times the {what}: time", large.seconds / small.seconds, "a tenth", 12)
    yield Ratio(f"ten times the {what}: memory", large.megabytes / small.megabytes, "a tenth", 12)


def large_data(folder: Path, solve: float) -> Iterator[Ratio]:
    ours = cost([AE, "solve", inputs.digits(folder, "digits")], 3)
    for style, target in (("defined", 0.05), ("lean", None)):
        plain = cost([sys.executable, Path(__file__).with_name("plain_sympy.py"), folder / "digits.csv", style])
        against = f"`sympy.Matrix`, {style}"
        yield Ratio("the digits: ten repairs, eigenvalues, limit", ours.seconds / plain.seconds, against, target)
    yield Ratio("the digits: peak memory", ours.megabytes, "1 MB", 300)
    yield from _growth("points", ours, cost([AE, "solve", inputs.digits(folder, "more", 17970)]))


def whole_class(folder: Path, solve: float) -> Iterator[Ratio]:
    costs: dict[tuple[str, int], Cost] = {}
    for count in (50, 500):
        variants, sheet = folder / f"class{count}", folder / f"responses{count}.csv"
        command = [AE, "variants", inputs.I12_B01, "-n", str(count), "--seed", "7", "-o", variants]
        costs["variants", count] = cost(command, 2, lambda variants=variants: shutil.rmtree(variants, True))
        costs["check", count] = cost([AE, "check", variants], 2)
        first = yaml.load(min(variants.iterdir()).read_text(), yaml.BaseLoader)
        questions = [
            *first["answers"],
            *(f"{name}.{key}" for name, part in first["parts"].items() for key in part["answers"]),
        ]
        solved = subprocess.check_output([AE, "solve", variants, "--format", "json"], text=True)
        costs["mark", count] = cost([AE, "mark", variants, inputs.responses(solved, sheet, questions)], 2)
    for name, target in (("check", 15), ("variants", 20), ("mark", 25)):
        yield Ratio(f"`ae {name}`, 500 variants of I.12.B01", costs[name, 500].seconds / solve, "one solve", target)
    # With fewer questions, more draws repeat an earlier one's answers and are thrown away.
    command = [AE, "variants", inputs.without_parts(folder), "-n", "500", "--seed", "7", "-o", folder / "short"]
    short = cost(command, 2, lambda: shutil.rmtree(folder / "short", True))
    yield Ratio("`ae variants`, the same with six questions", short.seconds / solve, "one solve", 20)
    yield from _growth("files", costs["check", 50], costs["check", 500])
    yield from _growth("students", costs["mark", 50], costs["mark", 500])


def main(words: list[str]) -> int:
    solve, misses = cost(SOLVE, 7).seconds, 0
    print(f"One solve takes {solve:.2f} s, on {os.cpu_count()} cores.\n")
    print("| Work | Measured | At most | Times |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for group in (start_up, descent_and_key, large_data, whole_class):
            for ratio in group(Path(folder), solve) if any(word in group.__name__ for word in words or [""]) else ():
                misses += (is_over := ratio.target is not None and ratio.measured > ratio.target)
                measured = f"{ratio.measured:.3g}{' OVER' * is_over}"
                print(f"| {ratio.work} | {measured} | {ratio.target or ''} | {ratio.against} |", flush=True)
    return int(misses > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
