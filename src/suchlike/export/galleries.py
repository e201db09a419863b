"""What the galleries of `find`, `classify` and `tag` show. Their size is bounded."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile

from suchlike.errors import PhotoError
from suchlike.export.page import Page, Section, Tile
from suchlike.library.records import (
    Answers,
    Classification,
    Concept,
    ConceptExample,
    Example,
    Match,
    Tagged,
)
from suchlike.library.search.results import Results
from suchlike.text import counted

MOST_MATCHES = 360  # On a whole page.
MOST_OTHERS = 48  # Examples, or photos below the cut-off.

_PARTIAL = "Partial results: the search was stopped before it had looked at every photo."


def find_page(results: Results, concept: Concept | None = None) -> Page:
    """The examples, the matches, the cut-off, and the photos that just missed it."""
    saved = {Example(e.path, e.box): e for e in (concept.examples if concept else ())}
    examples = sorted(results.examples, key=lambda example: example not in results.suspects)
    given = [_example(e, saved.get(e), e in results.suspects) for e in examples[:MOST_OTHERS]]
    matches = [_tile(match) for match in takewhile(lambda match: match.match, results)]
    below = results[len(matches) : len(matches) + MOST_OTHERS]
    misses = [_tile(match) for match in max(below, list(results.near_misses), key=len)]

    found = _abridged("Matches", matches, MOST_MATCHES)
    if not matches:
        found = replace(found, note="No photo is above the cut-off.")
    elif results.match_count > len(matches):
        note = f"Only the best {len(matches):,} were asked for. {found.note}"
        found = replace(found, total=results.match_count, note=note.strip())
    doubts = "A doubtful example does not look like the others." * bool(results.suspects)
    cutoff = f"cut-off {results.cutoff:.2f}"
    return Page(
        f"Photos of {concept.name}" if concept else "Photos like these",
        f"{counted(results.match_count, 'match', 'matches')} among "
        f"{counted(results.searched, 'photo')}, from {counted(len(examples), 'example')}.",
        [
            Section("Examples", given, len(examples), doubts, quiet=True),
            found,
            Section("Near misses", misses, len(misses), quiet=True, cutoff=cutoff),
        ],
        [_PARTIAL] * results.partial + list(results.notes),
    )


def classify_page(answers: Answers[Classification]) -> Page:
    """A section for each concept, and one for the photos that got none."""
    groups: dict[str, list[Tile]] = defaultdict(list)
    rest = []
    for row in sorted(answers, key=lambda row: -row.score):
        if row.concept is not None:
            groups[row.concept].append(Tile(row.path, row.score, row.box))
        else:
            rest.append(Tile(row.path, row.score, remark=f"closest: {row.runner_up or 'none'}"))
    summary = f"{len(answers) - len(rest):,} of {counted(len(answers), 'photo')} got a concept."
    last = Section("None of these", rest[:MOST_OTHERS], len(rest), "The closest first.", quiet=True)
    return _grouped("Classified photos", summary, groups, last, answers.partial, answers.notes)


def tag_page(answers: Answers[Tagged]) -> Page:
    """A section for each concept, and a sample of the photos that match none."""
    groups: dict[str, list[Tile]] = defaultdict(list)
    for row in answers:
        for tag in row.matches:
            others = ", ".join(other.concept for other in row.matches if other is not tag)
            remark = f"also: {others}" if others else ""
            groups[tag.concept].append(Tile(row.path, tag.score, tag.box, remark=remark))
    for tiles in groups.values():
        tiles.sort(key=lambda tile: -(tile.score or 0))
    rest = [row.path for row in answers if not row.matches]
    sample = [Tile(path) for path in rest[:: max(1, len(rest) // MOST_OTHERS)][:MOST_OTHERS]]
    note = f"A sample of {len(sample)}." if len(sample) < len(rest) else ""
    summary = f"{len(answers) - len(rest):,} of {counted(len(answers), 'photo')} got a tag."
    last = Section("No tag", sample, len(rest), note, quiet=True)
    return _grouped("Tagged photos", summary, groups, last, answers.partial, answers.notes)


def _grouped(
    title: str,
    summary: str,
    groups: Mapping[str, list[Tile]],
    last: Section,
    partial: bool,
    notes: Sequence[str],
) -> Page:
    # Small groups are shown whole, and leave their share of the room to the large ones.
    room, sections = MOST_MATCHES, {}
    for done, name in enumerate(sorted(groups, key=lambda name: len(groups[name]))):
        sections[name] = _abridged(name, groups[name], room // (len(groups) - done))
        room -= len(sections[name].tiles)
    ordered = [sections[name] for name in sorted(sections, key=str.casefold)]
    ordered += [last] * bool(last.total)
    return Page(title, summary, ordered, [_PARTIAL] * partial + list(notes), len(ordered) > 2)


def _abridged(title: str, tiles: Sequence[Tile], room: int) -> Section:
    """The best photos, and the weakest, among which the mistakes will be."""
    if len(tiles) <= room:
        return Section(title, tiles, len(tiles))
    weakest = room // 3
    shown = [*tiles[: room - weakest], *tiles[len(tiles) - weakest :]]
    note = f"Shown: the best {room - weakest} and the weakest {weakest}."
    return Section(title, shown, len(tiles), note)


def _tile(match: Match) -> Tile:
    return Tile(match.path, match.score, match.box, badge="example" * match.example)


def _example(example: Example, saved: ConceptExample | None, doubtful: bool) -> Tile:
    """A concept's own copy is preferred, since the file may have gone or changed."""
    picture = None
    with suppress(PhotoError):
        picture = saved.picture if saved else None
    return Tile(example.path, None, example.box, picture, "doubtful" * doubtful, doubtful=doubtful)
