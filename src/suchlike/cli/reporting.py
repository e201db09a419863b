"""What several commands tell the user besides their results."""

from collections.abc import Iterable, Mapping, Sequence

import click

from suchlike.cli.output import Row
from suchlike.cli.terminal import INTERRUPTED, notice
from suchlike.library.records import Concept, Example, IndexReport, SidecarChange, Skipped
from suchlike.photos.formats import other_formats_text
from suchlike.text import counted

_NAMED_AGAIN = 5


def tell_skipped(skipped: Iterable[Skipped]) -> None:
    for file in skipped:
        notice(f"Skipped {file.path}: {file.reason}")


def tell_refreshed(report: IndexReport | None) -> None:
    """What `--in` left out, if it indexed: in full only where it found something new."""
    if report:
        tell_left_out(report, briefly=not (report.added or report.changed))


def tell_left_out(report: IndexReport, *, briefly: bool = False) -> None:
    """What an indexing did not take in. `briefly` names only the first few skipped files."""
    named = report.skipped[:_NAMED_AGAIN] if briefly else report.skipped
    tell_skipped(named)
    if more := len(report.skipped) - len(named):
        notice(f"Skipped {counted(more, 'more file')}: `suchlike status` lists them.")
    if report.videos:
        notice(f"Passed over {counted(report.videos, 'video')}.")
    if report.videos_left:
        notice(videos_left_line(report.videos_left))
    if report.other_formats:
        notice(f"Passed over {other_formats_text(report.other_formats)}.")
    if report.raw_left:
        notice(raw_line(report.raw_left))
    for folder in report.away:
        notice(
            f"{folder} is missing or empty, so its photos are kept as they were. If it has "
            "moved or gone for good, see `suchlike folders --help`."
        )


def videos_left_line(count: int) -> str:
    return f"Left {counted(count, 'video')} unread, for want of the `video` extra: pip install av"


def raw_line(count: int) -> str:
    return (
        f"Left {counted(count, 'RAW file')} unread, for want of the `raw` extra: pip install rawpy"
    )


def tell_sidecars(changes: Sequence[SidecarChange], *, dry_run: bool = False) -> None:
    for change in changes:
        if change.problem:
            notice(f"Left {change.sidecar} alone: {change.problem}")
    done = [change for change in changes if not change.problem]
    if not done:
        return
    added, removed = sum(len(c.added) for c in done), sum(len(c.removed) for c in done)
    notice(
        f"{'Would change' if dry_run else 'Changed'} {counted(len(done), 'sidecar')}: "
        f"{counted(added, 'tag')} added, {removed:,} removed."
    )
    if mended := sum(not (change.added or change.removed) for change in done):
        notice(f"In {mended:,} of them no tag changes: they are only brought up to date.")


def tell_doubtful(examples: Iterable[Example]) -> None:
    for example in examples:
        notice(f"Doubtful example, unlike the others: {example}")


def tell_learned(verb: str, concept: Concept) -> None:
    negatives = sum(example.negative for example in concept.examples)
    size = counted(len(concept.examples) - negatives, "example")
    if concept.text:
        size = f"the words “{concept.text}”" + f" and {size}" * (len(concept.examples) > negatives)
    size += f" and {counted(negatives, 'negative')}" if negatives else ""
    notice(f"{verb} '{concept.name}', with {size}.")
    tell_doubtful(Example(e.path, e.box, e.time) for e in concept.examples if e.suspect)


def tell_notes(skipped: Iterable[Skipped], notes: Iterable[str]) -> None:
    tell_skipped(skipped)
    for note in notes:
        notice(note)


def tell_counts(counts: Mapping[str | None, int]) -> None:
    width = len(f"{max(counts.values()):,}")
    for name, count in counts.items():
        notice(f"  {count:{width},}  {'none of these' if name is None else name}")


def marked(rows: Iterable[Row], partial: bool) -> Iterable[Row]:
    """The rows of an interrupted zoom say that they are partial."""
    return ({**row, "partial": True} for row in rows) if partial else rows


def time_field(time: float | None) -> dict[str, object]:
    """Only a clip's row has a time."""
    return {} if time is None else {"time": time}


def with_extras(
    columns: Sequence[str], *, zoomed: bool, timed: bool = False, partial: bool = False
) -> list[str]:
    return [*columns, *["time"] * timed, *["box"] * zoomed, *["partial"] * partial]


def stop_if_partial(partial: bool) -> None:
    if partial:
        notice(
            "Stopped early, so these results are partial. What was looked at is kept, and the "
            "same command resumes."
        )
        raise click.exceptions.Exit(INTERRUPTED)
