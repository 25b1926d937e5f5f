"""The `ae` command."""

import gc


def main() -> None:
    # Importing SymPy makes many objects and no garbage; at the default threshold a fifth of start-up is spent looking.
    gc.set_threshold(100_000)
    from ae_cli.cli.app import app

    try:
        app(prog_name="ae")
    finally:
        gc.freeze()


if __name__ == "__main__":
    main()
