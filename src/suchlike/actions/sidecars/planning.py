"""What would change in the sidecars. Nothing is written here."""

import os
import stat
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from suchlike.actions.sidecars.authors import Author
from suchlike.actions.sidecars.content import Sidecar
from suchlike.actions.sidecars.naming import Neighbourhood
from suchlike.atomic import is_draft
from suchlike.errors import InputError
from suchlike.library.records import SidecarChange, Tagged, path_text
from suchlike.photos.scanning.scan import walk
from suchlike.photos.scanning.stores import Store, store_around
from suchlike.progress import OnProgress, Progress, silent
from suchlike.store.tables.files import clamped
from suchlike.xmp.reading import LeftAlone
from suchlike.xmp.tags import label, mark

Stamp = tuple[int, int]  # A file's size, and its modification time in nanoseconds.


class NotDue(LeftAlone):
    """The reason why no sidecar should be written here, which is no failure."""


@dataclass
class SidecarPlan:
    changes: list[SidecarChange] = field(default_factory=list)
    taken_out: list[Tagged] = field(default_factory=list)  # Matches that the user has refused.
    in_stores: Counter[Store] = field(default_factory=Counter)  # Matches that get no sidecar.
    littered: list[Path] = field(default_factory=list)  # Folders with our temporary files.
    foreign: set[Path] = field(default_factory=set)  # Sidecars that keep another library's tags.

    def _enter(self, folder: Path) -> Neighbourhood:
        here = Neighbourhood(folder)
        if any(map(is_draft, here.names)):
            self.littered.append(folder)
        return here


def stamp_of(photo: Path) -> Stamp | None:
    try:
        status = photo.stat()
    except OSError:
        return None
    return status.st_size, clamped(status.st_mtime_ns)


def plan_tags(
    tagged: Iterable[Tagged],
    concepts: Collection[str] | None,
    *,
    author: Author | None = None,
    indexed: Callable[[Path], Stamp | None] = stamp_of,
    short_names: bool = False,
    write_again: bool = False,
    rehearse: bool = True,
    progress: OnProgress = silent,
) -> SidecarPlan:
    """The changes that bring the photos' sidecars in line with `tagged`.

    Only the `author`'s tags for `concepts` may be dropped, or for any if that is None. `indexed` is
    the stamp that a photo had when it was judged. Photos that share a sidecar pool their tags.
    `rehearse` makes each new content in memory, to meet every problem that writing would.
    """
    by_folder: dict[str, dict[str, Tagged]] = defaultdict(dict)
    for row in tagged:
        start, _, name = path_text(row).rpartition(os.sep)
        by_folder[start + os.sep][name] = row
    plan, total, done = SidecarPlan(), sum(map(len, by_folder.values())), 0
    for folder, rows in zip(map(Path, by_folder), by_folder.values(), strict=True):
        if store := store_around(Path(os.path.realpath(folder))):
            plan.in_stores.update(store for row in rows.values() if row.matches)
            continue
        here, refused = plan._enter(folder), defaultdict[str, set[str]](set)
        due = here.concerned(rows, (name for name, row in rows.items() if row.matches))
        progress(
            Progress("Reading sidecars", min(done := done + len(rows) - len(due), total), total)
        )
        for name, photos in here.assigned(due, short_names).items():
            progress(Progress("Reading sidecars", min(done, total), total))
            done += len(photos)
            wanted = {label(t.concept): t.concept for photo in photos for t in rows[photo].matches}
            if not wanted and not here.has(name):
                continue
            change = replace(
                here.no_change(name, photos), _again=write_again, _author=author and author.identity
            )
            try:
                sidecar = Sidecar(change)
                gone = _taken_out(sidecar, wanted, author)
                new = [
                    tag
                    for tag in wanted
                    if (write_again if tag in gone else tag not in sidecar.tags)
                ]
                for photo in photos if not write_again else ():
                    refused[photo] |= gone
                unjudged = {label(one) for photo in photos for one in rows[photo]._unjudged}
                change = replace(change, added=tuple(wanted[tag] for tag in new))
                unwanted = [
                    tag
                    for tag in sidecar.tags
                    if tag not in wanted
                    and tag not in unjudged
                    and (not author or author.owns(tag, sidecar.authors[mark(tag)]))
                ]
                change = _claiming(_dropping(change, sidecar, unwanted, concepts), sidecar, wanted)
                needed = new or change.removed or sidecar.may_hide_something()
                if needed or (change._claimed + change._released and _is_writable(change.sidecar)):
                    stamps = tuple(indexed(folder / photo) for photo in photos)
                    plan.changes += _checked(replace(change, _stamps=stamps), sidecar, rehearse)
            except LeftAlone as problem:
                plan.changes.append(left_alone(change, problem, due=bool(wanted or change.removed)))
        for photo, labels in refused.items():
            matches = tuple(tag for tag in rows[photo].matches if label(tag.concept) in labels)
            if matches and stamp_of(folder / photo) == indexed(folder / photo):
                plan.taken_out.append(replace(rows[photo], matches=matches))
    return plan


def plan_untag(
    folder: Path,
    concepts: Collection[str] | None = None,
    *,
    identity: str | None = None,
    progress: OnProgress = silent,
) -> SidecarPlan:
    """The changes that take our tags out of every sidecar under `folder`, even an orphan.

    With a library's `identity`, those that another library stands behind stay.
    """
    folder = Path(os.path.abspath(folder))
    if not os.path.isdir(folder):
        raise InputError(f"{folder} is not a folder.")
    plan, done = SidecarPlan(), 0
    for listing in walk(folder, previews=True):
        here = plan._enter(folder / os.fsdecode(listing.directory))
        if listing.error:
            plan.changes.append(SidecarChange(here.folder, here.folder, problem=listing.error))
        for name, photos in here.existing(os.fsdecode(p[0]) for p in listing.photos).items():
            progress(Progress("Reading sidecars", done := done + 1, None))
            change = replace(
                here.no_change(name, photos),
                _forgotten=None if concepts is None else (*concepts,),
                _author=identity,
            )
            try:
                sidecar = Sidecar(change)
                change = _dropping(change, sidecar, sidecar.tags, concepts)
                if change._released:
                    plan.foreign.add(change.sidecar)
                if change.removed or change._released or sidecar.may_remember_tags():
                    plan.changes += _checked(change, sidecar, rehearse=True)
            except LeftAlone as problem:
                plan.changes.append(left_alone(change, problem, due=bool(change.removed)))
    return plan


def left_alone(change: SidecarChange, problem: LeftAlone, *, due: bool) -> SidecarChange:
    """It is a failure if the sidecar was `due` to hold other tags."""
    return replace(change, problem=str(problem), unwritable=due and not isinstance(problem, NotDue))


def check_photos(change: SidecarChange) -> None:
    """Raise LeftAlone unless the photos are still those that were judged."""
    for photo, stamp in zip((change.path, *change._sharers), change._stamps, strict=False):
        if (now := stamp_of(photo)) is None:
            raise NotDue("its photo is not there")
        if now != stamp:
            raise NotDue("its photo has changed since it was indexed. Run `suchlike index`")


def check_owner(change: SidecarChange, data: bytes | None) -> None:
    """In another program's store, all that we do is take away a sidecar that is wholly ours."""
    store = store_around(Path(os.path.realpath(change.sidecar)).parent)
    if store and data is not None:
        raise NotDue(f"{store.path} belongs to {store.program}")


def _taken_out(sidecar: Sidecar, wanted: Collection[str], author: Author | None) -> set[str]:
    """The tags that the user took out, under the name that their concept has now or had then."""
    gone = sidecar.taken_out(wanted)
    for tag in wanted:
        earlier = author.earlier_names(tag) if author and tag not in sidecar.tags else None
        if earlier and earlier & sidecar.marks_taken_out():
            gone.add(tag)
    return gone


def _dropping(
    change: SidecarChange, sidecar: Sidecar, tags: Iterable[str], concepts: Collection[str] | None
) -> SidecarChange:
    """Give up those tags that are of `concepts`. One stays if another library stands behind it."""
    names = {label(name): name for name in concepts or ()}
    going = [tag for tag in tags if concepts is None or tag in names]
    held = [t for t in going if change._author and sidecar.authors[mark(t)] - {change._author}]
    removed = tuple(names.get(tag, tag) for tag in going if tag not in held)
    return replace(change, removed=removed, _released=tuple(held))


def _claiming(change: SidecarChange, sidecar: Sidecar, wanted: Collection[str]) -> SidecarChange:
    """Stand behind the wanted tags that are there already."""
    there = (tag for tag in sidecar.tags if change._author and tag in wanted)
    new = tuple(tag for tag in there if change._author not in sidecar.authors[mark(tag)])
    return replace(change, _claimed=new)


def _checked(change: SidecarChange, sidecar: Sidecar, rehearse: bool) -> list[SidecarChange]:
    """The change as it can be carried out, or none if the sidecar would stay the same."""
    tagging = bool(change.added or change.removed)
    if rehearse or not tagging:
        if (data := sidecar.after(change)) == sidecar.data:
            return []
        check_owner(change, data)
        change = replace(change, deleted=data is None)
    check_photos(change)
    if reason := _why_unwritable(change.sidecar):
        return [replace(change, problem=reason, unwritable=True)]
    return [change]


def _is_writable(sidecar: Path) -> bool:
    return not _why_unwritable(sidecar)


def _why_unwritable(sidecar: Path) -> str | None:
    folder = Path(os.path.realpath(sidecar)).parent
    if os.path.exists(sidecar) and not os.access(sidecar, os.W_OK):
        return "it is read-only"
    if not os.access(folder, os.W_OK):
        return "its folder is read-only"
    shared = os.path.exists(sidecar) and folder.stat().st_mode & stat.S_ISVTX
    if shared and os.geteuid() not in (0, folder.stat().st_uid, sidecar.stat().st_uid):
        return "it is another user's, in a folder where only its owner may replace it"
    return None
