"""suchlike check"""

import click

from suchlike.cli.options import open_library, output_options
from suchlike.cli.output import Form, show_json, show_rows
from suchlike.cli.reporting import tell_notes
from suchlike.cli.terminal import notice, progress_bar


@click.command()
@click.option(
    "--repair",
    is_flag=True,
    help="Save all that can be read, and encode again what was lost. The damaged file is kept.",
)
@output_options
def check(repair: bool, form: Form) -> None:
    """Read the whole library, and list what is damaged. The exit status is 1 if anything is."""
    with open_library() as library, progress_bar() as progress:
        report = library.check(repair=repair, progress=progress)
    for problem in report.repaired:
        notice(problem)
    if form == "json":
        row = {"ok": report.ok, "problems": report.problems}
        show_json(row | {"repaired": report.repaired, "kept": report.kept} if repair else row)
    else:
        rows = ({"problem": problem} for problem in report.problems)
        show_rows(rows, form, ["problem"], line="problem")
    tell_notes((), report.notes)
    if not report.ok:
        raise click.exceptions.Exit(1)
