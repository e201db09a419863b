"""suchlike watch"""

from contextlib import closing, suppress
from pathlib import Path

import click

from suchlike.cli.options import PATH, open_library
from suchlike.cli.reporting import tell_left_out, tell_sidecars
from suchlike.cli.terminal import notice, progress_bar
from suchlike.cli.upkeep.index import show_report
from suchlike.library.records import IndexReport
from suchlike.progress import OnProgress, silent
from suchlike.text import counted


@click.command()
@click.argument("folders", nargs=-1, type=PATH, metavar="[FOLDER]...")
@click.option("--xmp", is_flag=True, help="Tag the new photos in sidecars, with every concept.")
@click.option(
    "--short-names", is_flag=True, help="With --xmp: write photo.xmp, which Lightroom reads."
)
@click.option("--poll", is_flag=True, help="Do not rely on the system to report changes.")
@click.option("--json", is_flag=True, help="Print one JSON object for each change.")
def watch(folders: tuple[Path, ...], xmp: bool, short_names: bool, poll: bool, json: bool) -> None:
    """Keep the library up to date, until Ctrl-C or SIGTERM.

    It watches all of the library's folders. A FOLDER is added to those first.

    \b
      suchlike watch ~/Pictures --xmp
    """
    if short_names and not xmp:
        raise click.UsageError("--short-names needs --xmp.")
    with suppress(KeyboardInterrupt), open_library() as library:  # The ordinary way to end.
        show: OnProgress = silent
        reports = library.watch(
            *folders,
            xmp=xmp,
            short_names=short_names,
            poll=poll,
            progress=lambda step: show(step),
        )
        with closing(reports):
            with progress_bar() as show:  # Only for catching up, which may take hours.
                first = next(reports)
            show = silent
            _tell(first, json)
            notice(f"Watching {counted(len(library.folders()), 'folder')}. Ctrl-C stops it.")
            for report in reports:
                _tell(report, json)


def _tell(report: IndexReport, json: bool) -> None:
    tell_left_out(report)
    if report.added or report.changed or report.moved or report.removed or report.skipped:
        show_report(report, "json" if json else "lines")
    tell_sidecars(report.sidecars)
