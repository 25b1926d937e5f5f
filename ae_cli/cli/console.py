"""Standard output and standard error, and how a command ends."""

import codecs
import gc
import io
import os
import shutil
import sys
import time
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import typer
from rich.console import Console, RenderableType

from ae_cli.support import progress
from ae_cli.support.errors import InputError, Place
from ae_cli.support.text import printable

BAD_INPUT = 2
_CLOSED_PIPE = 141
_INTERRUPTED = 130
_QUIET_SECONDS = 2.0
_BAR = 24
_IN_ASCII = {"−": "-", "×": "x", "·": "*", "…": "...", "≈": "~", "→": "->", "ᵀ": "^T", "⁺": "^+", "²": "^2", "‖": "|"}
_IN_ASCII |= {"√": "sqrt", "∞": "inf", "\u0302": "^", "½": "1/2", "∂": "d", "“": '"', "”": '"', "′": "'", "⊙": ".*"}


def _in_ascii(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    letter = error.object[error.start]
    name = unicodedata.name(letter, "")
    greek = name.split()[-1].lower().replace("lamda", "lambda") if name.startswith("GREEK") else ""
    plain = unicodedata.normalize("NFKD", letter).encode("ascii", "ignore").decode()
    return _IN_ASCII.get(letter) or greek or plain or "?", error.start + 1


def console() -> Console:
    return Console(highlight=False, markup=False, emoji=False)


def show(renderables: Iterable[RenderableType]) -> None:
    """Blocks with a blank line between them. All are made first, so that an error leaves no half of a result."""
    out = console()
    for position, renderable in enumerate(list(renderables)):
        with out.capture() as captured:
            out.print(renderable)
        if position:
            print()
        sys.stdout.write("".join(f"{line.rstrip()}\n" for line in captured.get().splitlines()))


def complain(message: object) -> None:
    print(printable(str(message)), file=sys.stderr)


def refuse_failures(failures: Iterable[tuple[Place, str]]) -> int:
    for place, message in failures:
        complain(f"{place}: {message}")
    complain("Nothing was written: correct these answers first.")
    return 1


class _Progress:
    """On standard error, once work has gone on for a while: a bar in a terminal, and now and then a line in a log."""

    def __init__(self) -> None:
        self.in_terminal, self.is_showing = sys.stderr.isatty(), False
        self.due = time.monotonic() + _QUIET_SECONDS

    def __call__(self, label: str, done: int, total: int) -> None:
        if time.monotonic() >= self.due:
            self.clear()
            line = printable(f"{done:,} of {total:,} {label}")
            if self.in_terminal:
                bar = f"[{'#' * (_BAR * done // total):{_BAR}}] {line}"
                print(bar[: shutil.get_terminal_size().columns - 1], end="", file=sys.stderr, flush=True)
            else:
                print(line, file=sys.stderr, flush=True)
            self.is_showing = self.in_terminal
            self.due = time.monotonic() + (0.1 if self.in_terminal else 5)

    def clear(self) -> None:
        if self.is_showing:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
        self.is_showing = False


@contextmanager
def working() -> Iterator[None]:
    """Shows progress, and clears it before anything else is printed."""
    # The imports are over. What they made stays, so the collector need never look at it.
    gc.freeze()
    gc.set_threshold(5_000)
    token = progress.listener.set(line := _Progress())
    try:
        yield
    finally:
        line.clear()
        progress.listener.reset(token)


@contextmanager
def command() -> Iterator[None]:
    """Turns every way that a command can stop into a message and an exit status."""
    codecs.register_error("ae-ascii", _in_ascii)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="ae-ascii")
    try:
        try:
            yield
        finally:
            sys.stdout.flush()
    except InputError as error:
        complain(error)
        raise typer.Exit(BAD_INPUT) from None
    except KeyboardInterrupt:
        raise typer.Exit(_INTERRUPTED) from None
    except OSError as error:
        if not error.filename:
            # Standard output has failed, and Python would try to flush it once more on its way out.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            raise typer.Exit(_CLOSED_PIPE) from None
        complain(f"{error.filename or 'standard output'}:1: {error.strerror}")
        raise typer.Exit(BAD_INPUT) from None
