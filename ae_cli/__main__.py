"""The `ae` command."""

import gc
import os
import sys
from pathlib import Path


def main() -> None:
    # Importing makes many objects and no garbage; at the default threshold a fifth of start-up is spent looking.
    gc.set_threshold(100_000)
    # Python has no stream for one that was closed, as by `>&-`.
    sys.stdout = sys.stdout or Path(os.devnull).open("w")  # noqa: SIM115
    sys.stderr = sys.stderr or Path(os.devnull).open("w")  # noqa: SIM115
    from ae_cli.cli.app import app
    from ae_cli.support.stack import in_one_block

    try:
        in_one_block(lambda: app(prog_name="ae"))
    finally:
        gc.freeze()


if __name__ == "__main__":
    main()
