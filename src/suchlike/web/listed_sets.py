"""The sets of copies that a job has listed. Only what is spare in them can go to the trash."""

import os
import threading
from collections.abc import Collection
from dataclasses import replace

from fastapi import HTTPException

from suchlike.errors import InputError
from suchlike.library.duplicates.reports import Copy, Duplicates, DuplicateSet, Merge
from suchlike.library.library import Library
from suchlike.web.overview import Overview
from suchlike.web.schema import outputs

_NO_SET = "There is no such set any more. Look again."


class ListedSets(Overview):
    """Its sets by number, with the choices made since."""

    def __init__(self, library: Library, found: Duplicates, among: int) -> None:
        super().__init__(self._all_shown)
        self._library = library
        self._sets = dict(enumerate(found))
        self._merges = {merge.keep: merge for merge in library.merge(found, dry_run=True)}
        self._before: dict[tuple[int, int], DuplicateSet] = {}  # By set and ignored photo.
        self._among = among
        self._notes = found.notes
        self._lock = threading.RLock()

    def _all_shown(self) -> outputs.DuplicatesJson:
        with self._lock:
            sets = list(map(self._shown, self._sets))
        facts = {"sets": sets, "among": self._among, "advice": self._notes}
        return outputs.DuplicatesJson.model_validate(facts)

    def is_current(self, stamp: str) -> bool:
        with self._lock:
            paths = [path for found in self._sets.values() for path in found.paths]
        # A move keeps the stamp.
        return super().is_current(stamp) and all(map(os.path.lexists, paths))

    def keep(self, number: int, photo: int) -> outputs.DuplicateSetJson:
        with self._lock:
            found = _existing(self._sets.get(number))
            keeper = _copy_in(found, photo)
            self._library.keep(keeper.path)
            self._judge(number, found, keeper)
            return self._shown(number)

    def merge(self, number: int) -> outputs.DuplicateSetJson:
        with self._lock:
            found = _existing(self._sets.get(number))
            for merge in self._library.merge(found):
                if merge.problem:
                    raise InputError(f"{merge.sidecar} was left alone: {merge.problem}")
            self._judge(number, found, found.copies[0])
            return self._shown(number)

    def ignore(self, number: int, photo: int, *, undo: bool) -> None:
        """Take a photo out of its set, as no copy of the others, or put the set back as it was."""
        with self._lock:
            found = _existing(self._before.get((number, photo)) if undo else self._sets.get(number))
            out = _copy_in(found, photo)
            # The choice goes by content, so its identical files leave with it.
            rest = [copy for copy in found.copies if copy.photo.digest != out.photo.digest]
            others = rest or [copy for copy in found.copies if copy is not out]
            for other in {copy.photo.digest: copy for copy in others}.values():
                self._library.ignore(out.path, other.path, undo=undo)
            if undo:
                self._judge(number, found, found.copies[0])
                self._sets = dict(sorted(self._sets.items()))
                del self._before[number, photo]
                return
            self._before[number, photo] = found
            if len(rest) > 1:
                self._judge(number, replace(found, copies=tuple(rest)), rest[0])
            else:
                del self._sets[number]

    def with_only(self, spare: Collection[int]) -> list[DuplicateSet]:
        """The sets that these copies are spare in, with their other spare ones held."""
        with self._lock:
            sets = list(self._sets.values())
        if others := {*spare} - {copy.photo.id for found in sets for copy in found.spare}:
            names = (c.path.name for found in sets for c in found.copies if c.photo.id in others)
            raise InputError(
                f"{next(names, 'One of those')} is not a spare copy in a listed set, so nothing "
                "was moved. Look again."
            )
        chosen = [(found, [c for c in found.spare if c.photo.id in spare]) for found in sets]
        return [_narrowed(found, some) for found, some in chosen if some]

    def forget(self, gone: Collection[int]) -> None:
        with self._lock:
            for number, found in list(self._sets.items()):
                left = tuple(copy for copy in found.copies if copy.photo.id not in gone)
                self._among -= len(found.copies) - len(left)
                if len(left) > 1 and found.copies[0] in left:
                    self._sets[number] = replace(found, copies=left)
                else:
                    del self._sets[number]

    def _judge(self, number: int, found: DuplicateSet, keeper: Copy) -> None:
        found = self._sets[number] = self._library.change_keeper(found, keeper.path)
        self._merges.pop(found.keep, None)
        self._merges.update((one.keep, one) for one in self._library.merge(found, dry_run=True))

    def _shown(self, number: int) -> outputs.DuplicateSetJson:
        found = self._sets[number]
        spare = {copy.photo.id for copy in found.spare}
        copies = [
            {"photo": c.photo, "size": c.size, "held": c.held, "spare": c.photo.id in spare}
            for c in found.copies
        ]
        merge = self._merges.get(found.keep)
        facts = {"number": number, "copies": copies, "exact": found.exact}
        return outputs.DuplicateSetJson.model_validate({**facts, "merge": merge and _gains(merge)})


def _gains(merge: Merge) -> dict[str, object]:
    values = {
        name: ", ".join(map(str, value)) if isinstance(value, tuple) else str(value)
        for name, value in merge.values.items()
    }
    return {"sidecar": merge.sidecar, "values": values, "problem": merge.problem}


def _existing(found: DuplicateSet | None) -> DuplicateSet:
    if not found:
        raise HTTPException(404, _NO_SET)
    return found


def _copy_in(found: DuplicateSet, photo: int) -> Copy:
    for copy in found.copies:
        if copy.photo.id == photo:
            return copy
    raise InputError(f"That photo is not in the set of {found.keep.name}.")


def _narrowed(found: DuplicateSet, spare: list[Copy]) -> DuplicateSet:
    """The others stay in the set, since a namesake that is a mere copy holds nothing."""
    others = (c if c in spare else replace(c, held="it was not chosen") for c in found.copies[1:])
    return replace(found, copies=(found.copies[0], *others))
