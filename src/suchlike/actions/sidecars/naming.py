"""Which sidecar holds which photo's tags, within one folder."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable
from pathlib import Path

from suchlike.library.records import SidecarChange


class Neighbourhood:
    """The sidecars in a folder, listed once."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        try:
            self.names = sorted(os.listdir(folder))
        except OSError:
            self.names = []  # Each photo that needs a sidecar there then reports its own problem.
        self._by_stem: dict[str, list[str]] = {}
        for name in self.names:
            if name[-4:].lower() == ".xmp" and not name.startswith("._"):
                self._by_stem.setdefault(name[:-4], []).append(name)

    def has(self, sidecar: str) -> bool:
        return sidecar[:-4] in self._by_stem

    def concerned(self, photos: Iterable[str], tagged: Iterable[str]) -> list[str]:
        """Those that may share a sidecar that is there, or that a `tagged` photo is to get."""
        starts = {name.partition(".")[0] for name in (*self._by_stem, *tagged)}
        return [photo for photo in photos if photo.partition(".")[0] in starts] if starts else []

    def assigned(self, photos: Collection[str], short_names: bool) -> dict[str, list[str]]:
        """For each sidecar's name, the photos whose tags go there."""
        # A photo.xmp belongs to the photos that have no other sidecar, if there are any.
        claimed = {_stem(photo) for photo in photos if photo not in self._by_stem}
        owners = defaultdict(list)
        for photo in sorted(photos):
            stem = _stem(photo)
            long, short = self._by_stem.get(photo, []), self._by_stem.get(stem, [])
            if short_names:
                short = short or [stem + ".xmp"]
            elif long and stem in claimed:
                short = []
            for name in dict.fromkeys(long + short or [photo + ".xmp"]):
                owners[name].append(photo)
        return owners

    def existing(self, photos: Iterable[str]) -> dict[str, list[str]]:
        """For each sidecar that is there, its photos, or the name that a lost one had."""
        owners = defaultdict(list)
        for photo in sorted(self.concerned(photos, ())):
            owners[photo].append(photo)
            owners[_stem(photo)].append(photo)
        return {name: owners[stem] or [stem] for stem, at in self._by_stem.items() for name in at}

    def no_change(self, sidecar: str, photos: list[str]) -> SidecarChange:
        stems = dict.fromkeys(stem for photo in photos for stem in (photo, _stem(photo)))
        others = (name for stem in stems for name in self._by_stem.get(stem, []))
        return SidecarChange(
            self.folder / photos[0],
            self.folder / sidecar,
            _sharers=tuple(self.folder / photo for photo in photos[1:]),
            _others=tuple(self.folder / name for name in others if name != sidecar),
        )


def _stem(photo: str) -> str:
    return os.path.splitext(photo)[0]
