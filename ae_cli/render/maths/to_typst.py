"""Tree to Typst. Every character that means something to Typst is escaped."""

from itertools import starmap

from ae_cli.render.maths.symbols import ENVIRONMENTS, FONTS, MARKS, SPACES, Symbol
from ae_cli.render.maths.tree import Array, Fenced, Fraction, Maths, Root, Row, Scripts, Space, Styled, Words

_ALIGN = {"l": "left", "c": "center", "r": "right"}


def string(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'


def _char(char: str) -> str:
    return char if char.isalnum() or not char else f"\\u{{{ord(char):x}}}"


def _fenced(left: str, body: str, right: str) -> str:
    return f'class("normal", lr({_char(left)} {body} {_char(right)}))' if left or right else body


def _argument(maths: Maths) -> str:
    return to_typst(maths) or '""'


def _aligned_cell(column: int, cell: Maths) -> str:
    """A gap parts each pair of columns from the pair before."""
    gap = "quad " if column and column % 2 == 0 else ""
    return f"{gap}display({_argument(cell)})"


def _numbers(numbers: tuple[int, ...]) -> str:
    return f"({''.join(f'{number},' for number in numbers)})"


def to_typst(maths: Maths) -> str:
    match maths:
        case Symbol(char, "number"):
            return char
        case Symbol(char, "plain" | "open" | "close" as role) if char in "|‖/":
            return f'class("{ {"plain": "normal", "open": "opening", "close": "closing"}[role] }", {_char(char)})'
        case Symbol(char, "relation") if len(char) > 1:
            return f'class("relation", cancel(angle: #20deg, {_char(char[0])}))'
        case Symbol(char):
            return _char(char)
        case Row((Symbol(char, "comma"),)):
            return f'class("normal", {_char(char)})'
        case Row(items):
            # Not spaces: Typst prints one beside a word, and drops a formula that has one at each end.
            return "/**/".join(filter(None, map(to_typst, items)))
        case Words(text, "operator" | "limits" as kind):
            return f"op({string(text)}, limits: #{str(kind == 'limits').lower()})"
        case Words(text, kind):
            style = {"textbf": "bold", "textit": "italic", "textsf": "sans"}.get(kind, "upright")
            return f'class("normal", {style}({string(text)}))'
        case Space(command):
            return f"#h({SPACES[command]}em);"
        case Fraction(top, bottom, command):
            call = f"{'binom' if command == 'binom' else 'frac'}({_argument(top)}, {_argument(bottom)})"
            return {"tfrac": f"inline({call})", "dfrac": f"display({call})"}.get(command, call)
        case Root(body, degree):
            return f"sqrt({_argument(body)})" if degree is None else f"root({_argument(degree)}, {_argument(body)})"
        case Scripts(base, below, above, is_stacked):
            stacks = is_stacked or (isinstance(base, Styled) and base.command.endswith("brace"))
            scripts = [
                f"{side}: {_argument(script)}" for side, script in (("b", below), ("t", above)) if script is not None
            ]
            return f"attach({f'limits({_argument(base)})' if stacks else _argument(base)}, {', '.join(scripts)})"
        case Styled("boxed", body):
            return f"#boxed($display({_argument(body)})$);"
        case Styled("cancel", body):
            return f"cancel({_argument(body)})"
        case Styled("phantom", body):
            return f"#hide(${_argument(body)}$);"
        case Styled(command, body):
            return (FONTS[command][1] if command in FONTS else MARKS[command].typst + "({})").format(_argument(body))
        case Fenced(left, body, right):
            return _fenced(left, to_typst(body), right)
        case Array(environment, rows, alignment, bars, rules):
            left, right, _ = ENVIRONMENTS[environment]
            if environment == "aligned":
                lines = "; ".join(" & ".join(starmap(_aligned_cell, enumerate(row))) for row in rows)
                return f"mat(delim: #none, row-gap: #0.6em, {lines})"
            side = _ALIGN[alignment[0]] if len(set(alignment)) == 1 else "center"
            lines = "; ".join(", ".join(map(_argument, row)) for row in rows)
            ruled = f"augment: #(vline: {_numbers(bars)}, hline: {_numbers(rules)}), " if bars or rules else ""
            return _fenced(left, f"mat(delim: #none, align: #{side}, column-gap: #0.8em, {ruled}{lines})", right)
