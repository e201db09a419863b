"""suchlike backup"""

from pathlib import Path

import click

from suchlike.cli.options import open_library, out_file
from suchlike.cli.terminal import notice, progress_bar
from suchlike.store import outputs


@click.command()
@click.argument("file", type=out_file(outputs.BACKUP))
def backup(file: Path) -> None:
    """Write the whole library to one FILE: its concepts, folders and vectors, but no photo.

    It is safe while other commands run. The copy is checked before it replaces an older backup.
    """
    with open_library() as library, progress_bar() as progress:
        library.backup(file, progress=progress)
    notice(f"Backed up {library.path} to {file.absolute()}")
