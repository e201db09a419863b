"""The options that hand results on, as a gallery or as folders of photos."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from suchlike.cli.options import OUT_FOLDER, out_file, shared
from suchlike.cli.reporting import tell_skipped
from suchlike.cli.terminal import notice, progress_bar
from suchlike.store import outputs
from suchlike.text import counted

if TYPE_CHECKING:
    from suchlike.export.albums import AlbumReport
    from suchlike.export.page import Page

html_option = click.option(
    "--html",
    type=out_file(outputs.GALLERY),
    metavar="FILE",
    help="Write a gallery, as one self-contained page.",
)
copy_option = click.option(
    "--copy-to",
    type=OUT_FOLDER,
    metavar="FOLDER",
    help="Copy the photos there. Nothing is overwritten, and a second run adds no doubles.",
)
link_option = click.option(
    "--link-to", type=OUT_FOLDER, metavar="FOLDER", help="The same, with symbolic links."
)


def write_gallery(path: Path, page: "Page") -> None:
    from suchlike.export.page import write_page

    with progress_bar() as progress:
        write_page(path, page, shared().threads, progress)
    notice(f"Wrote the gallery {path.absolute()}")


def make_album(folder: Path, photos: Sequence[Path], *, link: bool) -> None:
    from suchlike.export.albums import fill_album

    with progress_bar() as progress:
        report = fill_album(folder.absolute(), photos, link=link, progress=progress)
    _tell(report, folder, link)


def make_class_folders(
    folder: Path, photos: Sequence[tuple[Path, str]], concepts: Collection[str], *, link: bool
) -> None:
    from suchlike.export.albums import fill_class_folders

    with progress_bar() as progress:
        report = fill_class_folders(
            folder.absolute(), photos, concepts, link=link, progress=progress
        )
    _tell(report, folder, link)


def _tell(report: "AlbumReport", folder: Path, link: bool) -> None:
    tell_skipped(report.skipped)
    done = f"{'Linked' if link else 'Copied'} {counted(report.added, 'photo')}"
    present = f" ({report.present:,} there already)" if report.present else ""
    notice(f"{done} into {folder.absolute()}{present}")
    if report.converted:
        notice(f"{report.converted:,} went in as JPEG, since ImageFolder cannot load the original.")
