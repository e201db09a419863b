"""suchlike correct"""

from dataclasses import asdict
from pathlib import Path

import click

from suchlike.cli import options, reporting
from suchlike.cli.output import Form, show_rows
from suchlike.cli.terminal import notice, progress_bar
from suchlike.text import counted


@click.command()
@click.argument("source", type=options.PATH, metavar="FOLDER|FILE.csv")
@click.option("--new", is_flag=True, help="Let a name in the table start a new concept.")
@click.option("--dry-run", is_flag=True, help="List the corrections, and learn nothing.")
@options.output_options
def correct(source: Path, new: bool, dry_run: bool, form: Form) -> None:
    """Learn from the photos that you moved, or the rows that you edited.

    After `classify --link-to FOLDER` or `--copy-to FOLDER`, drag the wrong photos to the right
    subfolders. A new subfolder starts a concept, and one named _none is for photos that are none
    of the things. Or change the column `concept` in the table from `classify --csv`.

    \b
      suchlike correct sorted/
      suchlike correct answers.csv
    """
    with options.open_library() as library, progress_bar() as progress:
        corrections = library.correct(source, new=new, dry_run=dry_run, progress=progress)
    columns = ["path", "concept", "was"]
    show_rows(map(asdict, corrections), form, columns, table=columns[::-1])
    reporting.tell_notes(corrections.skipped, corrections.notes)
    if not corrections:
        notice("There is no correction to learn from.")
    elif dry_run:
        notice(f"Would learn from {counted(len(corrections), 'correction')}.")
    else:
        notice(f"Learned from {counted(len(corrections), 'correction')}. Classify again to use it.")
