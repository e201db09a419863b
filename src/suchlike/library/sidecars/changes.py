"""XMP sidecars: which file holds a photo's tags, what would change in it, and the change."""

import os
import stat
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from suchlike.atomic import replacing
from suchlike.errors import InputError, SuchlikeError
from suchlike.library.records import SidecarChange, Tagged
from suchlike.photos.scanning.scan import walk
from suchlike.progress import OnProgress, Progress, silent
from suchlike.xmp.document import Xmp
from suchlike.xmp.embedded import embedded_keywords
from suchlike.xmp.keywords import (
    WRITTEN,
    Keywords,
    label,
    our_tags,
    own_keywords,
    set_tags,
)

_LARGEST = 64 << 20


class _Problem(Exception):
    """The reason why a sidecar is left alone."""


def plan_sidecars(
    tagged: Iterable[Tagged],
    concepts: Collection[str] | None,
    *,
    short_names: bool = False,
    progress: OnProgress = silent,
) -> list[SidecarChange]:
    """The changes that bring the photos' sidecars in line with `tagged`. Nothing is written.

    Only our tags for `concepts` may be dropped, or any of ours if that is None. `short_names`
    asks for photo.xmp instead of photo.jpg.xmp. Photos that share a sidecar pool their tags.
    """
    by_folder: dict[Path, dict[str, list[str]]] = defaultdict(dict)
    for row in tagged:
        by_folder[row.path.parent][row.path.name] = [tag.concept for tag in row.matches]
    total, done = sum(map(len, by_folder.values())), 0
    changes: list[SidecarChange] = []
    for folder, tags in by_folder.items():
        existing = _sidecars_by_stem(_names(folder))
        for name, photos in _assign(tags, existing, short_names).items():
            progress(Progress("Reading sidecars", min(done, total), total))
            done += len(photos)
            wanted = [concept for photo in photos for concept in tags[photo]]
            if wanted or name[:-4] in existing:
                changes += _plan(_subject(folder, name, photos, existing), wanted, concepts)
    return changes


def plan_untag(
    folder: Path,
    concepts: Collection[str] | None = None,
    *,
    exclude: Sequence[str] = (),
    progress: OnProgress = silent,
) -> list[SidecarChange]:
    """The changes that take our tags out of every sidecar under `folder`, even an orphan."""
    folder = Path(os.path.abspath(folder))
    if not os.path.isdir(folder):
        raise InputError(f"{folder} is not a folder.")
    changes, done = [], 0
    for listing in walk(folder, exclude):
        here = folder / os.fsdecode(listing.directory)
        if listing.error:
            changes.append(SidecarChange(here, here, problem=listing.error))
        owners = defaultdict(list)
        for photo in sorted(os.fsdecode(name) for name, _, _ in listing.photos):
            owners[photo].append(photo)
            owners[_stem(photo)].append(photo)
        existing = _sidecars_by_stem(_names(here))
        for stem, names in existing.items():
            for name in names:
                progress(Progress("Reading sidecars", done := done + 1, None))
                subject = _subject(here, name, owners[stem] or [stem], existing)
                changes += _plan(subject, [], concepts)
    return changes


def apply_sidecars(
    changes: Iterable[SidecarChange], *, progress: OnProgress = silent
) -> list[SidecarChange]:
    """Carry out `changes`, each atomically, and return them with any problems met.

    Each sidecar is read afresh, so what another program wrote since the plan is kept.
    """
    planned = list(changes)
    outcomes = []
    for done, change in enumerate(planned):
        progress(Progress("Writing sidecars", done, len(planned)))
        outcomes.append(change if change.problem else _apply(change))
    return outcomes


def _assign(
    photos: Collection[str], existing: dict[str, list[str]], short_names: bool
) -> dict[str, list[str]]:
    """For each sidecar's name in one folder, the photos whose tags go there."""
    # A photo.xmp belongs to the photos that have no other sidecar, if there are any.
    claimed = {_stem(photo) for photo in photos if photo not in existing}
    owners = defaultdict(list)
    for photo in sorted(photos):
        stem = _stem(photo)
        long, short = existing.get(photo, []), existing.get(stem, [])
        if short_names:
            short = short or [stem + ".xmp"]
        elif long and stem in claimed:
            short = []
        for name in dict.fromkeys(long + short or [photo + ".xmp"]):
            owners[name].append(photo)
    return owners


def _subject(
    folder: Path, name: str, photos: list[str], existing: dict[str, list[str]]
) -> SidecarChange:
    stems = dict.fromkeys(stem for photo in photos for stem in (photo, _stem(photo)))
    return SidecarChange(
        folder / photos[0],
        folder / name,
        _sharers=tuple(folder / photo for photo in photos[1:]),
        _others=tuple(folder / n for stem in stems for n in existing.get(stem, []) if n != name),
    )


def _plan(
    change: SidecarChange, wanted: list[str], concepts: Collection[str] | None
) -> Iterator[SidecarChange]:
    try:
        document = _read(change.sidecar)
        present = our_tags(document) if document else []
        names = {label(name): name for name in [*(concepts or ()), *wanted]}
        kept = set(map(label, wanted))
        change = replace(
            change,
            added=tuple(name for name in dict.fromkeys(wanted) if label(name) not in present),
            removed=tuple(
                names.get(tag, tag)
                for tag in present
                if tag not in kept and (concepts is None or tag in names)
            ),
        )
        if not (change.added or change.removed):
            if not wanted or document is None:
                return
            before = document.to_bytes()
            if _edited(change, document) == before:
                return
    except _Problem as problem:
        yield replace(change, problem=str(problem))
        return
    if change.added and not os.path.isfile(change.path):
        yield replace(change, problem="its photo is not there")
    elif reason := _why_unwritable(change.sidecar):
        yield replace(change, problem=reason, unwritable=True)
    else:
        yield change


def _apply(change: SidecarChange) -> SidecarChange:
    try:
        document = _read(change.sidecar)
        if document is None and not change.added:
            return change
        data = _edited(change, document)
        if data is None:
            change.sidecar.unlink()
        else:
            with replacing(change.sidecar) as file:
                file.write(data)
    except _Problem as problem:
        return replace(change, problem=str(problem))
    except (OSError, SuchlikeError) as error:
        cause = error.__cause__ or error
        reason = f"it cannot be written ({getattr(cause, 'strerror', None) or cause})"
        return replace(change, problem=reason, unwritable=True)
    return change


def _edited(change: SidecarChange, document: Xmp | None) -> bytes | None:
    """The sidecar's new content, or None if it has no more reason to exist."""
    dropped = set(map(label, change.removed))
    tags = [tag for tag in (our_tags(document) if document else []) if tag not in dropped]
    tags += map(label, change.added)
    inherited = Keywords()
    for photo in (change.path, *change._sharers):
        try:
            if os.path.isfile(photo):
                inherited |= embedded_keywords(photo)
        except OSError as error:
            if tags:  # A sidecar without the photo's own keywords would hide them.
                raise _Problem(f"{photo.name} cannot be read ({error.strerror})") from error
    if document is None:
        document, inherited = Xmp(), inherited | _keywords_in(change._others)
    set_tags(document, tags, inherited)
    spent = not tags and document.is_ours_alone(WRITTEN) and not change.sidecar.is_symlink()
    if spent and own_keywords(document).within(inherited | _keywords_in(change._others)):
        return None
    return document.to_bytes()


def _keywords_in(sidecars: Iterable[Path]) -> Keywords:
    found = Keywords()
    for sidecar in sidecars:
        try:
            found |= own_keywords(_read(sidecar) or Xmp())
        except _Problem:
            continue  # It is reported in its own right.
    return found


def _read(sidecar: Path) -> Xmp | None:
    if not os.path.lexists(sidecar):
        return None
    try:
        status = sidecar.stat()
        if not stat.S_ISREG(status.st_mode):
            raise _Problem("it is not a plain file")
        if status.st_size > _LARGEST:
            raise _Problem("it is too large to be a sidecar")
        return Xmp(sidecar.read_bytes())
    except OSError as error:
        raise _Problem(f"it cannot be read ({error.strerror})") from error
    except ValueError as error:
        raise _Problem(f"it cannot be parsed: {error}") from error


def _why_unwritable(sidecar: Path) -> str | None:
    if os.path.exists(sidecar) and not os.access(sidecar, os.W_OK):
        return "it is read-only"
    if not os.access(os.path.dirname(os.path.realpath(sidecar)), os.W_OK):
        return "its folder is read-only"
    return None


def _names(folder: Path) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except OSError:
        return []  # Each photo that needs a sidecar there then reports its own problem.


def _sidecars_by_stem(names: Iterable[str]) -> dict[str, list[str]]:
    found = defaultdict(list)
    for name in names:
        if name[-4:].lower() == ".xmp" and not name.startswith("._"):
            found[name[:-4]].append(name)
    return dict(found)


def _stem(photo: str) -> str:
    return os.path.splitext(photo)[0]
