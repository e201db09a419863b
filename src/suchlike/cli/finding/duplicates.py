"""suchlike duplicates"""

import sys
from pathlib import Path

import click

from suchlike.cli import handing, options, reporting
from suchlike.cli.output import Form, Row, show_rows
from suchlike.cli.terminal import notice, progress_bar
from suchlike.errors import SuchlikeError
from suchlike.library.duplicates.reports import Duplicates, DuplicateSet
from suchlike.text import counted, size_text

_COLUMNS = ("set", "path", "keep", "spare", "width", "height", "bytes", "held")


@click.command()
@options.within_option("Index this folder first, and look only there.")
@click.option(
    "--against",
    type=options.PATH,
    multiple=True,
    metavar="FOLDER",
    help="Index this folder too, and list only photos that are also there. Nothing in it is spare.",
)
@click.option("--missing", is_flag=True, help="With --against: list the photos that are not there.")
@click.option("--similar", is_flag=True, help="List bursts and other near likenesses instead.")
@click.option(
    "--trash", is_flag=True, help="List the spare copies, ask, and move them to the trash."
)
@click.option("--yes", is_flag=True, help="With --trash: do not ask.")
@options.refresh_option
@handing.gallery_options
@options.output_options
def duplicates(
    within: Path | None,
    against: tuple[Path, ...],
    missing: bool,
    similar: bool,
    trash: bool,
    yes: bool,
    refresh: bool,
    html: handing.Gallery | None,
    form: Form,
) -> None:
    """List the sets of copies of one picture, and name the one to keep.

    A copy may be identical, or shrunk, recompressed, converted, brightened, trimmed, mirrored or
    turned. Nothing is deleted. A pipe gets the spare copies.

    \b
      suchlike duplicates --in ~/Pictures --html copies.html
      suchlike duplicates --in ~/Pictures --trash
      suchlike duplicates --in /media/card --against ~/Pictures --missing
    """
    options.at_most_one(trash=trash, similar=similar, missing=missing)
    if len(against) > 1:
        raise click.UsageError("--against takes one folder.")
    if missing and not against:
        raise click.UsageError("--missing needs --against.")
    if yes and not trash:
        raise click.UsageError("--yes needs --trash.")
    if trash and against and not within:
        raise click.UsageError("With --against, --trash needs --in: the folder to be cleared.")

    with options.open_library() as library:
        with progress_bar() as progress:
            found = library.duplicates(
                within=within,
                against=against[0] if against else None,
                similar=similar,
                refresh=refresh,
                progress=progress,
            )
        reporting.tell_refreshed(found.indexed)
        if html:
            from suchlike.export.overviews import duplicates_page

            handing.write_gallery(html, duplicates_page(found))
        if missing:
            show_rows(({"path": path} for path in found.missing), form, ["path"])
        else:
            _show(found, form)
        reporting.tell_notes(found.skipped, found.notes)
        _tell_held(found)
        notice(found.summary)

        spare = sum(len(one.spare) for one in found)
        if trash and spare and (yes or _confirmed(spare)):
            with progress_bar() as progress:
                done = library.trash(found, progress=progress)
            for file in done.left:
                notice(f"Left {file.path}: {file.reason}")
            moved = f"{counted(len(done.trashed), 'copy', 'copies')} to the trash"
            notice(f"Moved {moved}. Emptying it frees {size_text(done.trashed_bytes)}.")
            if done.left:
                raise click.exceptions.Exit(1)


def _show(found: Duplicates, form: Form) -> None:
    if form == "json":
        show_rows(map(_as_json, found), form, ())
    elif form == "csv":
        show_rows(found.rows(), form, _COLUMNS)
    elif form == "table":
        show_rows(map(_as_line, found.rows()), form, ["set", "verdict", "pixels", "size", "path"])
    else:
        listed = (one.copies[1:] if one.similar else one.spare for one in found)
        show_rows(({"path": copy.path} for copies in listed for copy in copies), form, ())


def _as_json(one: DuplicateSet) -> Row:
    return {
        "paths": one.paths,
        "keep": one.keep,
        "exact": one.exact,
        "spare_bytes": one.spare_bytes,
        "spare": [copy.path for copy in one.spare],
        "held": {str(copy.path): copy.held for copy in one.copies if copy.held},
    }


def _as_line(row: Row) -> Row:
    assert isinstance(row["bytes"], int)
    return {
        "set": row["set"] if row["keep"] else "",
        "verdict": next((word for word in ("keep", "spare", "held") if row[word]), "similar"),
        "pixels": f"{row['width']} x {row['height']}",
        "size": size_text(row["bytes"]),
        "path": row["path"],
    }


def _tell_held(found: Duplicates) -> None:
    for one in found:
        if found.against and not (one.similar or one.copies[0].there):
            notice(f"Keeping {one.keep}: it is better than its copy in {found.against}")
        for copy in one.copies:
            if copy.held and not copy.there:
                notice(f"Keeping {copy.path}: {copy.held}")


def _confirmed(count: int) -> bool:
    notice(f"Move {counted(count, 'spare copy', 'spare copies')} to the trash? [y/N]")
    answer = sys.stdin.readline() if sys.stdin else ""
    if not answer:
        raise SuchlikeError("Nobody answered, so nothing was moved. In a script, add --yes.")
    if not (agreed := answer.strip().lower() in ("y", "yes")):
        notice("Nothing was moved.")
    return agreed
