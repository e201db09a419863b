"""suchlike find"""

from collections.abc import Iterator
from typing import Any, get_args

import click

from suchlike.cli import boxing, handing, options, reporting
from suchlike.cli.moving import Moving, move, moving_options
from suchlike.cli.output import Form, Row, show_rows
from suchlike.cli.selecting import selection_options
from suchlike.cli.strays import RefusingStrays
from suchlike.cli.terminal import notice, progress_bar
from suchlike.library.records import Expand, Match, Normalisation, path_text
from suchlike.library.search.results import Results
from suchlike.library.selection.selection import Selection, Where
from suchlike.text import counted

_CLOSEST = 5


@click.command(cls=RefusingStrays)
@click.argument("examples", nargs=-1, type=options.EXAMPLE, metavar="EXAMPLE...")
@options.text_option
@selection_options("Index this folder first, and search only there.")
@click.option(
    "--concept",
    metavar="NAME",
    multiple=True,
    help="Search for a saved concept. Repeat it for photos that have several.",
)
@click.option("--any", is_flag=True, help="One of the concepts is enough.")
@click.option("--without", metavar="NAME", multiple=True, help="Leave out photos of this concept.")
@click.option(
    "--without-text", metavar="WORDS", multiple=True, help="Leave out what these words describe."
)
@options.negatives_option
@click.option(
    "--top", type=click.IntRange(min=1), metavar="N", help="The best N, whatever the cut-off."
)
@click.option("--all", is_flag=True, help="Every photo, ranked.")
@options.strictness_option
@click.option("--distinct", is_flag=True, help="Show one photo of each burst or set of copies.")
@options.zoom_option
@boxing.box_options
@click.option(
    "--expand",
    type=click.Choice(get_args(Expand)),
    default="auto",
    metavar="METHOD",
    help="How the best results widen the query: auto (the default), none, average, svm, lda "
    "or graph.",
)
@click.option(
    "-k",
    "--neighbours",
    type=click.IntRange(min=1),
    metavar="K",
    help="How many results the expansion uses.",
)
@click.option(
    "--ridge",
    type=options.Number(min=0),
    metavar="R",
    help="The discriminant's ridge, in mean eigenvalues. 0 is the paper's formula.",
)
@click.option("--square", is_flag=True, help="Widen each box to the smallest square around it.")
@handing.gallery_options
@handing.album_options
@moving_options
@options.output_options
@options.encoder_options
def find(
    examples: tuple[str, ...],
    where: Where,
    html: handing.Gallery | None,
    album: handing.Album | None,
    exports: boxing.Exports,
    moving: Moving | None,
    form: Form,
    encoder: str | None,
    normalisation: Normalisation | None,
    **query: Any,
) -> None:
    """List the photos that are like the examples or the words, best first.

    An EXAMPLE is a photo, a folder of photos, part of a photo in pixels, or a moment of a
    clip, as clip.mp4#t=12.5.

    \b
      suchlike find kayak1.jpg kayak2.jpg kayak3.jpg --in ~/Pictures
      suchlike find --text 'dog on a sofa' --in ~/Pictures
      suchlike find 'beach.jpg#xywh=810,400,60,60' --in ~/Pictures --zoom 4
      suchlike find --stars 5 --place Lisbon
      suchlike find --concept dog --concept beach --without person
      suchlike find --concept kayaking --after 2019 --html kayaking.html
    """
    names = query["concept"]
    by_words = query["text"] is not None or query["without_text"]
    if not (examples or names or by_words or Selection.of(where).is_filtered):
        raise click.UsageError("Give an EXAMPLE, --text WORDS, --concept NAME, or a filter.")
    options.at_most_one(top=query["top"], all=query["all"])

    with options.open_library(encoder, normalisation) as library:
        with progress_bar() as progress:
            results = library.find(examples, **query, **where, progress=progress)
        concept = library.concept(names[0]) if html and len(names) == 1 else None

    reporting.tell_refreshed(results.indexed)
    # Files come first, since whoever reads the list may close the pipe.
    if html:
        from suchlike.actions.galleries.results import find_page

        handing.write_gallery(html, find_page(results, concept=concept))
    if album and not results.partial:
        handing.make_album(album, results)
    boxing.export(exports, results, results.partial)
    ranked = bool(query["top"] or query["all"])
    _show(results, form, ranked=ranked, zoom=bool(query["zoom"]))
    reporting.tell_doubtful(results.suspects)
    reporting.tell_notes(results.skipped, results.notes)
    if results.partial and not results.match_count:
        notice("No match so far.")
    reporting.stop_if_partial(results.partial)
    _tell_count(results, form, ranked=ranked)
    if moving:
        move(moving, results)


def _closest(results: Results, form: Form, *, ranked: bool) -> tuple[Match, ...]:
    """Where nothing is found, a person is shown what came nearest. A script is not."""
    found = ranked or form != "table" or any(not match.example for match in results)
    return () if found else results.near_misses[:_CLOSEST]


def _show(results: Results, form: Form, *, ranked: bool, zoom: bool) -> None:
    # A concept may zoom by itself. Photos that were looked at come first.
    zoomed = zoom or any(match.box for match in results[:100])

    listed = [*results, *_closest(results, form, ranked=ranked)] if len(results) < 100 else results
    ranked = ranked or len(listed) > len(results)

    counts = ["count"] * results.boxed
    named = results.boxed and len({i.concept for m in listed for i in m.boxes or ()}) > 1

    def rows() -> Iterator[Row]:
        for match in listed:
            row = {"path": path_text(match.photo), "score": match.score, "match": match.match}
            row |= {"example": match.example, "probability": match.probability}
            row |= reporting.time_field(match.time) | boxing.fields(match.boxes, named=named)
            row |= {"taken": match.photo.taken.isoformat()} if results.by_date else {}
            row |= {"says": match.says} if match.says else {}
            row |= {} if match.read is None else {"read": match.read}
            yield row | ({"box": match.box} if zoomed else {})

    columns = ["path", "score", "match", "example", "probability", *counts]
    timed = results.has_clips
    known = ["taken"] * results.by_date + ["says"] * any(match.says for match in results[:1])
    columns += ["read"] * results.by_words
    show_rows(
        reporting.marked(rows(), results.partial),
        form,
        reporting.with_extras(columns + known, zoomed=zoomed, timed=timed, partial=results.partial),
        table=[*known, "path"]
        if results.by_date
        else [
            "score",
            "probability",
            *["match"] * ranked,
            "example",
            *counts,
            *["time"] * timed,
            *["box"] * zoomed,
            *known,
            "path",
        ],
    )


def _tell_count(results: Results, form: Form, *, ranked: bool) -> None:
    among = counted(results.searched, "photo")
    hint = "--top 20 lists the closest ones, and --strictness -1 lowers the cut-off."
    if closest := _closest(results, form, ranked=ranked):
        shown = "The closest is" if len(closest) == 1 else f"The {len(closest)} closest are"
        hint = f"{shown} shown. --top 20 lists more, and --strictness -1 lowers the cut-off."
    if not results.searched:
        notice("There was no photo to search.")
    elif results.by_date and not results.match_count:
        notice(f"No match among {among}.")
    elif not results.match_count:
        verdict = results.summary[0].lower() + results.summary[1:]
        notice(f"No match among {among}: {verdict}. {'' if results else hint}".strip())
    elif len(results) == results.match_count and all(m.example and m.match for m in results):
        notice(f"No match among {among}, other than the examples. {hint}")
    elif form == "table" or results.boxed or results.understood:
        notice(f"{results.summary}. {among.capitalize()} searched.")
