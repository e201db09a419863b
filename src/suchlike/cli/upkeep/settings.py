"""suchlike settings"""

import click

from suchlike.cli.options import ENCODER_NAMES, NORMALISATION, open_library
from suchlike.cli.output import show_json, show_lines
from suchlike.cli.sizes import parse_size
from suchlike.cli.terminal import progress_bar
from suchlike.library.records import Normalisation
from suchlike.text import size_text


@click.command()
@click.option("--encoder", metavar="NAME", help=f"Move to another encoder: {ENCODER_NAMES}.")
@click.option("--normalisation", type=NORMALISATION, help="How vectors are scaled.")
@click.option(
    "--zoom-cache-limit",
    "limit",
    type=parse_size,
    metavar="SIZE",
    help="The disk that zooming may use, such as 500MB or 5GB.",
)
@click.option("--json", is_flag=True, help="Print one JSON object.")
def settings(
    encoder: str | None, normalisation: Normalisation | None, limit: int | None, json: bool
) -> None:
    """Show the library's settings, or change them.

    A new encoder takes as long as the first index, since every photo is encoded again.
    Concepts are kept.
    """
    with open_library() as library:
        if encoder is not None or normalisation is not None:
            with progress_bar() as progress:
                library.change_encoder(encoder, normalisation=normalisation, progress=progress)
        if limit is not None:
            library.set_zoom_cache_limit(limit)
        now = library.status()
    if json:
        keys = ("encoder", "normalisation", "zoom_cache_limit")
        show_json({key: getattr(now, key) for key in keys})
    else:
        show_lines(
            f"encoder           {now.encoder}",
            f"normalisation     {now.normalisation}",
            f"zoom-cache-limit  {size_text(now.zoom_cache_limit)}",
        )
