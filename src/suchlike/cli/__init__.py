"""The command line: parse, call the library, show."""


def main(arguments: list[str] | None = None) -> int:
    """Run one command, by default the one in `sys.argv`, and return its exit status."""
    try:
        from suchlike.cli.app import run

        return run(arguments)
    except KeyboardInterrupt:  # While starting, or a second one while stopping.
        return 130
