"""suchlike embed"""

from pathlib import Path

import click

from suchlike.atomic import replacing
from suchlike.cli.options import OUT_FILE, PATH, encoder_options, open_library
from suchlike.cli.reporting import tell_skipped
from suchlike.cli.terminal import notice, progress_bar
from suchlike.errors import InputError
from suchlike.export.text import counted
from suchlike.library.records import Normalisation


@click.command()
@click.argument("paths", nargs=-1, required=True, type=PATH, metavar="PATH...")
@click.option(
    "--out", required=True, type=OUT_FILE, metavar="FILE.npz", help="The file, named as given."
)
@encoder_options
def embed(
    paths: tuple[Path, ...], out: Path, encoder: str | None, normalisation: Normalisation | None
) -> None:
    """Write the photos' vectors to a NumPy file.

    A PATH is a photo or a folder, and is not added to the library. The file holds the arrays
    `paths` (absolute) and `vectors` (float32, of unit length), row for row.
    """
    import numpy as np

    with open_library(encoder, normalisation) as library, progress_bar() as progress:
        embedding = library.embed(paths, progress=progress)
    tell_skipped(embedding.skipped)
    if not embedding.paths:
        raise InputError(f"No photo could be read, so {out} was not written.")
    with replacing(out) as file:
        np.savez(file, paths=np.array(list(map(str, embedding.paths))), vectors=embedding.vectors)
    notice(f"Wrote {counted(len(embedding.paths), 'vector')} to {out.absolute()}")
