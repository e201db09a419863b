"""From what a user names as examples to samples with their vectors."""

import logging
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from suchlike.encoders.catalogue import EncoderInfo
from suchlike.encoders.loaded import Models
from suchlike.encoders.spaces import spaces_of
from suchlike.errors import InputError, PhotoError, describe_failure
from suchlike.learn.copies import unit
from suchlike.library.arguments import (
    Examples,
    Found,
    PathLike,
    check_number,
    checked_path,
    each,
    is_picture,
)
from suchlike.library.drives import is_bare
from suchlike.library.examples.cache import ExampleCache
from suchlike.library.examples.folders import passed_over, unfold
from suchlike.library.examples.spool import Spool
from suchlike.library.examples.stored import Description, stored
from suchlike.library.records import Example, Match
from suchlike.photos.boxes import check_box, enclosing_square
from suchlike.photos.excerpt import take_excerpt
from suchlike.photos.fragment import parse_fragment
from suchlike.photos.geometry import Box
from suchlike.progress import OnProgress, Progress
from suchlike.regions.zoom.candidates import overlap
from suchlike.store.database import Database
from suchlike.store.tables import contents, files, folders
from suchlike.store.tables.concepts import EncodedExample


def parse_example(given: PathLike | Found | Example) -> Example:
    if isinstance(given, Match):
        return Example(checked_path(given), given.box, given.time)
    if isinstance(given, Found):
        return Example(checked_path(given))
    if isinstance(given, Example):
        try:
            box = None if given.box is None else Box(*(round(float(side)) for side in given.box))
        except (OverflowError, TypeError, ValueError):
            raise InputError(f"{given.box!r} is not a box: x, y, width and height.") from None
        check_number("time", given.time, 0)
        time = None if given.time is None else float(given.time)
        return Example(checked_path(given.path), box, time)
    return Example(*parse_fragment(str(checked_path(given))))


def as_example(sample: EncodedExample) -> Example:
    """One that has no file brings its picture along, for a gallery."""
    excerpt = None if sample.path.is_absolute() else sample.excerpt
    return Example(sample.path, sample.box, sample.time, excerpt)


def merged(
    older: Sequence[EncodedExample], newer: Sequence[EncodedExample]
) -> list[EncodedExample]:
    """Each picture once. One that is given again takes its newer role.

    A box that is ruled out for a new one over it was adjusted, so it goes and is no negative.
    """
    samples = {sample.identity: sample for sample in older}
    by_place = {(sample.path, sample.box, sample.time): sample for sample in older}
    for sample in newer:
        earlier = by_place.get((sample.path, sample.box, sample.time))
        if earlier and sample.identity not in samples and _same_picture(earlier, sample):
            before = samples.pop(earlier.identity, None)
        else:
            before = samples.get(sample.identity)
        samples[sample.identity] = replace(sample, id=before.id) if before else sample
        if before and sample.negative and not before.negative and _is_redrawn(sample, newer):
            del samples[sample.identity]
    return list(samples.values())


def _is_redrawn(old: EncodedExample, newer: Sequence[EncodedExample]) -> bool:
    boxes = (s.box for s in split(newer)[0] if (s.digest, s.time) == (old.digest, old.time))
    return any(box and old.box and overlap(box, old.box) > 0 for box in boxes)


def _same_picture(one: EncodedExample, other: EncodedExample) -> bool:
    """Rating or tagging a photo changes its file, and so its digest."""
    return float(unit(one.vector) @ unit(other.vector)) > 0.99


def mostly_small(samples: Sequence[EncodedExample]) -> bool:
    """Whether half of their boxes are so small as to be lost in a vector of the whole photo.

    That does not hold in a photo too small for zoom to see more than indexing did.
    """
    small = [
        s.width * s.height > max(12 * s.box.width * s.box.height, 320**2) for s in samples if s.box
    ]
    return any(small) and 2 * sum(small) >= len(small)


def split(samples: Sequence[EncodedExample]) -> tuple[list[EncodedExample], list[EncodedExample]]:
    """The positives and the negatives."""
    return [s for s in samples if not s.negative], [s for s in samples if s.negative]


class ExampleReader:
    """Takes a vector from the library or the cache where it can, so that no model is loaded."""

    def __init__(
        self,
        database: Database,
        models: Models,
        info: EncoderInfo,
        *,
        pixels: bool,
        square: bool = False,
    ) -> None:
        self._database = database
        self._models = models
        self._info = info
        self._pixels = pixels
        self._square = square
        self._spool = Spool()
        self.cache = ExampleCache(database.cache, f"{info.kind} {square}")

    def read(
        self, examples: Examples, negatives: Examples, progress: OnProgress
    ) -> list[EncodedExample]:
        """Raises for a named file that cannot be read. One inside a named folder is skipped."""
        positive, negative = self._read_all(examples, progress), self._read_all(negatives, progress)
        both = {sample.identity for sample in positive} & {sample.identity for sample in negative}
        for sample in negative:
            if sample.identity in both:
                raise InputError(f"{sample.path} is both an example and a negative. Choose one.")
        return positive + [replace(sample, negative=True) for sample in negative]

    def _read_all(self, given: Examples, progress: OnProgress) -> list[EncodedExample]:
        with self._spool:
            groups = [(one, _unfold(one)) for one in map(self._parsed, count(), each(given))]
            outcomes = self._outcomes([one for _, group in groups for one in group], progress)
            for number, (example, _) in enumerate(groups):
                if example.path in self._spool:
                    outcomes[example] = _without_file(outcomes[example], number)
        samples = []
        for example, group in groups:
            results = [outcomes[one] for one in group]
            errors = [result for result in results if isinstance(result, PhotoError)]
            if len(errors) == len(results):
                if group == [example]:
                    raise errors[0]
                raise InputError(f"No photo in {example.path} can be read. {errors[0]}")
            for error in errors:
                logging.getLogger("suchlike").warning("Skipped the example %s", error)
            samples += [result for result in results if isinstance(result, EncodedExample)]
        return samples

    def _parsed(self, number: int, given: Any) -> Example:
        picture, box = (given.path, given.box) if isinstance(given, Example) else (given, None)
        if not is_picture(picture):
            return parse_example(given)
        try:
            path = self._spool.add(picture)
        except InputError as error:
            raise PhotoError(f"<picture {number}>", describe_failure(error)) from None
        return parse_example(Example(path, box))

    def _outcomes(
        self, examples: list[Example], progress: OnProgress
    ) -> dict[Example, EncodedExample | PhotoError]:
        recalled = {one: self._recall(one) for one in dict.fromkeys(examples)}
        outcomes: dict[Example, EncodedExample | PhotoError] = {}
        if not self._pixels:
            outcomes = {one: sample for one, sample in recalled.items() if sample}
        if left := [one for one in recalled if one not in outcomes]:
            workers = ThreadPoolExecutor(self._models.threads)
            try:
                reading = workers.map(self._try, left, map(recalled.get, left))
                for done, outcome in enumerate(reading):
                    outcomes[left[done]] = outcome
                    progress(Progress("Reading examples", done + 1, len(left)))
            finally:
                workers.shutdown(cancel_futures=True)
        return outcomes

    def _recall(self, example: Example) -> EncodedExample | None:
        """Without reading the file."""
        if example.box is None:
            with self._database.read() as connection:
                known, path = folders.all_folders(connection), example.path
                id = files.unchanged_content(connection, known, path)
                folder = folders.holder(known, path)
                # A photo on a drive that is away still serves. One that was deleted does not.
                if id is None and folder and not os.path.exists(path) and is_bare(folder.path):
                    file = files.at_path(connection, known, path)
                    id = file.content_id if file else None
                if id is not None:
                    return self._stored(example, contents.by_id(connection, id)) or self.cache.get(
                        example
                    )
        return self.cache.get(example)

    def _stored(
        self, example: Example, content: contents.ContentRow | None
    ) -> EncodedExample | None:
        path, time = example.path, example.time
        if not (content and (found := stored(self._database, self._info, content.digest, time))):
            return None
        size = content.width, content.height
        return EncodedExample(
            path, None, content.digest, *size, found.vector, parts=found.parts, time=time
        )

    def _try(
        self, example: Example, recalled: EncodedExample | None
    ) -> EncodedExample | PhotoError:
        try:
            return self._read_file(example, recalled)
        except PhotoError as error:
            return error

    def _indexed_digest(self, path: Path) -> bytes:
        """Empty unless the file is as it was indexed. It spares reading all of an orthophoto."""
        with self._database.read() as connection:
            id = files.unchanged_content(connection, folders.all_folders(connection), path)
            content = None if id is None else contents.by_id(connection, id)
        return content.digest if content else b""

    def _read_file(self, example: Example, sample: EncodedExample | None) -> EncodedExample:
        """`sample` is what was recalled, if anything. It serves if the content is the same."""
        path, box, time = example.path, example.box, example.time
        digest = self._indexed_digest(path)
        with self._models.decoders(bulk=False).open(path, time, digest=digest) as photo:
            width, height = photo.width, photo.height
            if box is not None:
                box = check_box(path, box, width, height)
            if sample is None or sample.digest != photo.digest:
                with self._database.read() as connection:
                    content = None if box else contents.by_digest(connection, photo.digest)
                    sample = self._stored(example, content)
            if sample is None:
                encoders = self._models.encoders(spaces_of(self._info))
                part = enclosing_square(box, width, height) if box and self._square else box
                (made,) = encoders.encode([[photo.pixels(encoders.encoders[0].sizing, part)]])
                if not np.isfinite(made[self._info.kind]).all():
                    raise PhotoError(path, "the encoder gave a vector that is not finite")
                vector, parts = Description.of(made, self._info)
                sample = EncodedExample(
                    path, box, photo.digest, width, height, vector, parts=parts, time=time
                )
            if path in self._spool:  # Nothing else will be left of it.
                return replace(sample, excerpt=take_excerpt(photo, box))
            self.cache.put(example, photo.size, photo.mtime_ns, sample)
            return replace(sample, excerpt=take_excerpt(photo, box)) if self._pixels else sample


def _without_file(outcome: EncodedExample | PhotoError, number: int) -> EncodedExample | PhotoError:
    """A picture from memory has a bare name, like an imported example, made of its content."""
    if isinstance(outcome, PhotoError):
        return PhotoError(f"<picture {number}>", outcome.reason)
    return replace(outcome, path=Path(f"picture-{outcome.digest[1:5].hex()}"))


def _unfold(example: Example) -> list[Example]:
    if not os.path.isdir(example.path):
        return [example]
    if example.box or example.time is not None:
        raise InputError(f"{example.path} is a folder, and only a file can have a box or a time.")
    remedy = "To use a clip as an example, name its file."
    found = unfold(example.path, remedy=remedy)
    for note in passed_over([example.path], remedy=remedy):
        logging.getLogger("suchlike").warning("In %s: %s", example.path, note)
    return list(map(Example, found))
