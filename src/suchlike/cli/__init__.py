"""The command line: parse, call the library, show."""

import gc


def main(arguments: list[str] | None = None) -> int:
    """Run one command, by default the one in `sys.argv`, and return its exit status."""
    whole_process = arguments is None
    if whole_process:
        # Imports and long listings make many objects and little garbage.
        gc.set_threshold(50_000)
    try:
        from suchlike.cli.app import run

        return run(arguments)
    except KeyboardInterrupt:  # While starting, or a second one while stopping.
        return 130
    finally:
        if whole_process:
            gc.freeze()  # Spares a last search for garbage at exit.
