"""Slips that are made in many quantities. `right` is the value without the slip."""

from ae_cli.graph.formulas import Formula

LOST_THE_HALF = Formula("2 * right", "lost the factor ½")
UPSIDE_DOWN = Formula("1 / right", "turned the ratio upside down")


def negated(words: str) -> Formula:
    return Formula("-right", words)


def squared(words: str) -> Formula:
    return Formula("hadamard(right, right)", words)


def rooted(words: str) -> Formula:
    return Formula("sqrt(right)", words)
