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
        from suchlike.cli.signals import Stopper

        stopper = Stopper() if whole_process else None
        status = run(arguments)
        return 128 + stopper.received if stopper and stopper.received and status == 130 else status
    except KeyboardInterrupt:  # While starting, or a second one while stopping.
        return 130
    finally:
        if whole_process:
            gc.freeze()  # Spares a last search for garbage at exit.
