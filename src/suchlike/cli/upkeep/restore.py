"""suchlike restore"""

from pathlib import Path

import click

from suchlike.cli.options import PATH, open_library
from suchlike.cli.terminal import notice, progress_bar


@click.command()
@click.argument("file", type=PATH)
def restore(file: Path) -> None:
    """Make the library what it was when `backup` wrote FILE.

    The file is checked first, and the library that it replaces is kept. It is safe while other
    commands run.
    """
    with open_library() as library, progress_bar() as progress:
        kept = library.restore(file, progress=progress)
    notice(f"Restored {file.absolute()}. `suchlike index` catches up with the photos.")
    if kept:
        notice(f"The library as it was is kept in {kept}")
