"""The stated limits. Each lies well above what a course brings, and past it `ae` refuses at once."""

from typing import NamedTuple

from ae_cli.support.errors import PastLimit, Place


class Limit(NamedTuple):
    most: int
    what: str

    def enforce(self, amount: float, place: Place | None = None) -> None:
        if amount > self.most:
            raise self.refusal(place)

    def refusal(self, place: Place | None = None) -> PastLimit:
        return PastLimit(f"this is past the limit of {self.most:,} {self.what}", place, hint="make it smaller")


PROBLEM_BYTES = Limit(1_000_000, "bytes in a problem file")
NOTES_BYTES = Limit(50_000_000, "bytes in a file of notes")
INPUTS = Limit(2_000, "files that one file of notes inputs")
TABLE_BYTES = Limit(20_000_000, "bytes in a CSV file or a workbook")
RESPONSE_BYTES = Limit(200_000_000, "bytes in a CSV file of responses")
WORKBOOK_BYTES = Limit(50_000_000, "bytes in a workbook once it is unpacked")
YAML_VALUES = Limit(100_000, "values in a problem file, counting each use of an alias")
NESTING = Limit(40, "levels of nesting")
OPTIONS = Limit(26, "options in a question")
PARTS = Limit(100, "parts in a problem")
FORMULA_LENGTH = Limit(4_000, "characters in a formula")
FORMULA_DEPTH = Limit(200, "operations in a row in a formula")
CHAIN = Limit(500, "quantities that each need the next")
DIGITS = Limit(1_000, "digits in a number")
EXPONENT = Limit(4_000, "for a power of ten, up or down")
EXPRESSION = Limit(20_000, "terms in an expression in symbols")
DIMENSION = Limit(1_024, "rows or columns in a weight matrix, or entries in a point")
ENTRIES = Limit(2_000_000, "entries in a matrix")
SPECTRUM = Limit(100, "dimensions for eigenvalues, inverses, powers and determinants")
SPECTRUM_DIGITS = Limit(20_000, "for dimensions × digits of a matrix over one denominator, to find eigenvalues")
LAYERS = Limit(100, "layers in a half")
SIDE = Limit(1_000_000_000, "for a side, a width or a number of channels in a layer known by its size")
WINDOW_WORK = Limit(1_000_000, "for points × windows × entries in a window × channels in × channels out, with values")
POWER_STEPS = Limit(1_000, "steps of the power method")
REPAIRS = Limit(1_000, "repairs")
DESCENT = Limit(20_000, "steps of descent")
DESCENT_WORK = Limit(20_000_000, "for steps of descent × weights × (points + 10)")
SPACE = Limit(22, "cm of room after a question")
SYMBOLIC_SIZE = Limit(8, "rows or columns of a matrix symbol, written as a number")
SIZE_LETTERS = Limit(6, "letters in the shapes of a part's symbols")
PROBLEMS = Limit(200, "problems in an assignment")
VERSIONS = Limit(26, "versions of a paper")
PLACES = Limit(1_000, "decimal places")
PRECISION = Limit(81_920, "bits of working precision")
VARIANTS = Limit(10_000, "variants in one run")
RESPONSE_LENGTH = Limit(2_000, "characters in a student's answer")
ALTERNATIVES = Limit(4, "values joined by `or` in an answer")
QUIZ_BOXES = Limit(200, "boxes in a problem of a quiz")
EXPANSION = Limit(20_000, "tokens that macros add to one text")
IMAGE_BYTES = Limit(10_000_000, "bytes in an image")
PIXELS = Limit(50_000_000, "pixels in a PNG image")
