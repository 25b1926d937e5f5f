"""Small tools for the words in messages."""

import difflib
import re
from collections.abc import Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")

# Control characters but for tab and newline, the marks that reorder a line, and halves of surrogate pairs.
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_NEAR_ENOUGH = 0.72


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("\N{REPLACEMENT CHARACTER}", text)


def quoted(text: str) -> str:
    """A user's text, short enough for a message."""
    line = " ".join(printable(text[:200]).split())
    return f"`{line}`" if len(line) <= 60 else f"`{line[:57]}...`"


def listed(words: Sequence[str], joint: str = "and") -> str:
    return f"{', '.join(words[:-1])} {joint} {words[-1]}" if len(words) > 1 else "".join(words)


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def suggestion(word: str, known: Iterable[str], otherwise: str = "") -> str:
    """A hint about an unknown word: the nearest known one, if any is near."""
    spellings: dict[str, list[str]] = {}
    for name in known:
        spellings.setdefault(name.casefold(), []).append(name)
    near = difflib.get_close_matches(word[:100].casefold(), spellings, n=1, cutoff=_NEAR_ENOUGH)
    if not near:
        return otherwise
    in_its_case = difflib.get_close_matches(word[:100], spellings[near[0]], n=1, cutoff=0)
    return f"did you mean `{in_its_case[0]}`?"


def elided(items: Sequence[T], most: int) -> list[T | None]:
    """At most about `most` items, with None in place of the middle ones."""
    return (
        list(items) if len(items) <= most + 1 else [*items[: most - most // 3], None, *items[len(items) - most // 3 :]]
    )


def elided_words(words: Sequence[str], most: int = 12) -> list[str]:
    return [*words[:most], f"and {len(words) - most:,} more"] if len(words) > most + 1 else list(words)


def natural_order(name: str) -> list[tuple[str, int]]:
    """A sort key that puts `ex2` before `ex10`."""
    return [(word, int(digits or -1)) for word, digits in re.findall(r"(\D*)(\d{0,18})", name.casefold())]
