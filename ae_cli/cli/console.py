"""Standard output and standard error, and how a command ends."""

import codecs
import gc
import io
import os
import shutil
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import typer
from rich.console import Console, RenderableType

from ae_cli.cli.code_pages import in_ascii
from ae_cli.support import progress
from ae_cli.support.errors import InputError, Place
from ae_cli.support.text import printable

BAD_INPUT = 2
_CLOSED_PIPE = 141
_INTERRUPTED = 130
_QUIET_SECONDS = 2.0
_BAR = 24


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
    """A bar on standard error, once work has gone on for a while."""

    def __init__(self) -> None:
        self.is_showing, self.due = False, time.monotonic() + _QUIET_SECONDS

    def __call__(self, label: str, done: int, total: int) -> None:
        if time.monotonic() >= self.due:
            self.clear()
            bar = printable(f"[{'#' * (_BAR * done // total):{_BAR}}] {done:,} of {total:,} {label}")
            print(bar[: shutil.get_terminal_size().columns - 1], end="", file=sys.stderr, flush=True)
            self.is_showing, self.due = True, time.monotonic() + 0.1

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
    line = _Progress()
    token = progress.listener.set(line if sys.stderr.isatty() else None)
    try:
        yield
    finally:
        line.clear()
        progress.listener.reset(token)


@contextmanager
def command() -> Iterator[None]:
    """Turns every way that a command can stop into a message and an exit status."""
    codecs.register_error("ae-ascii", in_ascii)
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
