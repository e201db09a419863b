"""Teaching a concept: reading its examples, fitting it, and saving it."""

import logging
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Literal

import numpy as np

from suchlike.advice import Advice
from suchlike.blas import one_core_a_product
from suchlike.encoders.catalogue import EncoderInfo
from suchlike.encoders.loaded import Models
from suchlike.errors import InputError, PhotoError, UnknownConcept
from suchlike.library.arguments import Examples, PathLike, check_number, chosen_zoom, is_picture
from suchlike.library.concepts.names import check_new_name, checked_name
from suchlike.library.concepts.none_pictures import name_look_alikes, reconciled, with_none
from suchlike.library.concepts.saved import LOCK, load_concept, load_concepts, load_none, save
from suchlike.library.drives import is_bare
from suchlike.library.examples.class_folders import NONE_FOLDER
from suchlike.library.examples.reading import (
    ExampleReader,
    merged,
    mostly_small,
    parse_example,
    split,
)
from suchlike.library.examples.stored import completed, described_again
from suchlike.library.records import Example, Zoom
from suchlike.library.scoring.cache import library_size
from suchlike.library.scoring.fitting import Fitter
from suchlike.library.scoring.words.texts import cannot_zoom, checked_text
from suchlike.library.scoring.zoom import Zooming, for_change
from suchlike.library.selection.selection import EVERYTHING
from suchlike.library.spaces.choice import EncoderChoice
from suchlike.photos.boxes import clip_box
from suchlike.photos.scanning.scan import reaches
from suchlike.progress import OnProgress, Progress, silent
from suchlike.store.database import Database
from suchlike.store.tables import concepts
from suchlike.store.tables.concepts import NONE, EncodedExample, StoredConcept
from suchlike.store.tables.spaces import concepts_lacking_parts


class Teacher:
    def __init__(
        self,
        database: Database,
        choice: EncoderChoice,
        models: Models,
        fitter: Fitter,
        zooming: Zooming,
    ) -> None:
        self._database = database
        self._choice = choice
        self._models = models
        self._fitter = fitter
        self._zooming = zooming

    def teach(
        self,
        additions: Sequence[tuple[str, Examples, Examples]],
        remove: Sequence[PathLike | Example | int],
        strictness: float | None,
        zoom: Zoom | None,
        progress: OnProgress,
        *,
        text: str | Literal[False] | None = None,
        none: Examples = (),
        keep_negatives: bool = False,
        existing: bool = False,
    ) -> None:
        """Save or extend a concept for each name, with its examples and negatives: all, or none.

        `none` are pictures of none of the things. Without a name, `remove` is of such pictures.
        """
        info = self._choice.info
        check_number("strictness", strictness, -1, 1)
        if text is not None and text is not False:
            text = checked_text(text)
        if chosen_zoom(zoom):
            self._zooming.zoomer()
        known = _check_names(
            self._database, [checked_name(name) for name, *_ in additions], existing
        )
        reader = ExampleReader(self._database, self._models, info, pixels=True)
        read = [(checked_name(name), reader.read(yes, no, progress)) for name, yes, no in additions]
        for name, samples in read:
            if name not in known and not (text or split(samples)[0]):
                raise InputError(
                    f"There is no concept named '{name}'. Give an example, or words, to start it."
                )
        nones = reader.read((), none, progress)
        with self._database.lock(LOCK):
            taught: dict[str, StoredConcept] = {}
            for name, samples in read:
                with self._database.read() as connection:
                    old = taught.get(concepts.key(name)) or concepts.load(
                        connection, name, pixels=True
                    )
                if old is None and name in known:
                    raise _gone(name)
                old = old or StoredConcept(name, ())
                if keep_negatives:
                    refused = {sample.identity for sample in split(old.samples)[1]}
                    samples = [sample for sample in samples if sample.identity not in refused]
                new = replace(
                    old,
                    samples=tuple(merged(self._without(old, remove), samples)),
                    strictness=old.strictness if strictness is None else float(strictness),
                    zoom=chosen_zoom(zoom, old.zoom),
                )
                if text is not None and (text or None) != old.text:
                    new = replace(new, text=text or None, literal=False)
                if new.text and new.zoom:
                    raise cannot_zoom()
                taught[concepts.key(name)] = for_change(old, new)
            shared = load_none(self._database, pixels=True)
            kept = merged(self._without(shared, () if additions else remove), nones)
            changed = reconciled(self._database, list(taught.values()), shared, kept, nones)
            self.save(info, fitted := self.fit_all(info, changed, progress))
        for concept in fitted:
            if (
                concept.name != NONE
                and concept.name not in known
                and concepts.key(concept.name) in taught
            ):
                name_look_alikes(self._database, concept)
        if info.patch_size and zoom is None:
            for name, samples in read:
                if not (taught[concepts.key(name)].zoom or taught[concepts.key(name)].text):
                    _suggest_zoom(name, samples)

    def refresh(self, names: Sequence[str], progress: OnProgress) -> None:
        if load_concepts(self._database, names, pixels=False):
            with self._database.lock(LOCK):
                info, stale = self._choice.info, load_concepts(self._database, names, pixels=True)
                for concept in stale:
                    self._zooming.outdate(concept)
                self.save(info, self.fit_all(info, stale, progress))

    def fit_all(
        self, info: EncoderInfo, taught: Sequence[StoredConcept], progress: OnProgress
    ) -> list[StoredConcept]:
        """The concepts with their doubtful examples marked, and their scorers renewed."""
        fitted = [self.completed(info, concept) for concept in taught if concept.name == NONE]
        none = fitted[0] if fitted else load_none(self._database, pixels=False)
        for concept in (concept for concept in taught if concept.name != NONE):
            concept = self.completed(info, concept)
            if concept.text and library_size(self._database):
                judge = partial(self._fitter.judge, with_none(concept, none))
                self._fitter.reading(EVERYTHING, progress).read_for(judge)
            concept = self.fit(info, concept, none)
            fitted.append(
                self._zooming.with_suspects(concept, progress) if concept.zoom else concept
            )
            progress(Progress("Learning", len(fitted), len(taught)))
        return fitted

    @one_core_a_product()
    def fit(self, info: EncoderInfo, concept: StoredConcept, none: StoredConcept) -> StoredConcept:
        positives = split(with_none(concept, none).samples)[0]
        if not (positives or concept.text):
            raise InputError(
                Advice(
                    "last-example",
                    f"That would leave '{concept.name}' without an example.",
                    "To delete the concept, use `suchlike concepts forget`.",
                )
            )
        with self._database.read():
            self._choice.expect(info)
            scorer = self._fitter.renewed(with_none(concept, none))
        return concept.accusing([positives[number] for number in scorer.fitted.suspects])

    def encoded_again(self, info: EncoderInfo, concept: StoredConcept) -> StoredConcept:
        """The concept with its examples' vectors made by `info`, from the pixels that it keeps."""
        for sample in concept.samples:
            if sample.excerpt is None:
                raise InputError(
                    f"The concept '{concept.name}' came without the picture of {sample.path.name}, "
                    "so it cannot move to another encoder. Remove that example or the concept."
                )
        pairs = zip(
            concept.samples, described_again(self._models, info, concept.samples), strict=True
        )
        samples = tuple(replace(sample, **made._asdict()) for sample, made in pairs)
        zoom = concept.zoom if info.patch_size else None
        if zoom != concept.zoom:
            message = "'%s' no longer zooms, since the encoder %s has no patch tokens."
            logging.getLogger("suchlike").warning(message, concept.name, info.name)
        return replace(concept, samples=samples, zoom=zoom, zoom_detector=None)

    def completed(self, info: EncoderInfo, concept: StoredConcept) -> StoredConcept:
        """With any vectors that its examples lack."""
        return replace(
            concept, samples=completed(self._database, self._models, info, concept.samples)
        )

    def complete_saved(self) -> None:
        """What indexing does for photos: give the saved examples the vectors that they lack."""
        with self._database.lock(LOCK):
            info = self._choice.info
            with self._database.read() as connection:
                names = concepts_lacking_parts(connection)
            known = [
                load_none(self._database, pixels=True)
                if name == NONE
                else load_concept(self._database, name, pixels=True)
                for name in names
            ]
            self.save(info, [self.completed(info, concept) for concept in known])

    def save(self, info: EncoderInfo, taught: Iterable[StoredConcept]) -> None:
        save(self._database, self._choice, info, taught)

    def _without(
        self, concept: StoredConcept, remove: Iterable[PathLike | Example | int]
    ) -> list[EncodedExample]:
        going: list[EncodedExample] = []
        for given in remove:
            if isinstance(given, int | np.integer):
                named = [sample for sample in concept.samples if sample.id == given]
            elif is_picture(given):
                (picture,) = ExampleReader(
                    self._database, self._models, self._choice.info, pixels=False
                ).read(given, (), silent)
                named = [sample for sample in concept.samples if sample.digest == picture.digest]
                given = "That picture"
            else:
                named = self._named_by(concept.samples, parse_example(given))
            if not named:
                raise InputError(
                    Advice(
                        "unknown-example",
                        f"{given} is not an example of '{concept.name or 'none'}'.",
                        "`suchlike concepts show` lists them.",
                    )
                )
            going += named
        return [sample for sample in concept.samples if sample not in going]

    def _named_by(
        self, samples: Sequence[EncodedExample], example: Example
    ) -> list[EncodedExample]:
        """By the path that it had, by the bare name that an imported one has, or by its content."""
        path, box = example.path, example.box
        named = [s for s in samples if s.path.is_relative_to(path) or s.path == Path(path.name)]
        if not named:
            with suppress(PhotoError), self._models.decoders(bulk=False).open(path) as photo:
                named = [sample for sample in samples if sample.digest == photo.digest]
        named = [sample for sample in named if example.time in (None, sample.time)]
        return [s for s in named if box is None or s.box == clip_box(box, s.width, s.height)]


def _suggest_zoom(name: str, samples: Sequence[EncodedExample]) -> None:
    if mostly_small(split(samples)[0]):
        logging.getLogger("suchlike").warning(
            "A box of '%s' is a small part of its photo: to find things that small, "
            "teach it with --zoom 4.",
            name,
        )


def _check_names(database: Database, names: Sequence[str], existing: bool) -> set[str]:
    """Those that concepts have already. The others must be fit to be new ones."""
    with database.read() as connection:
        known = {name for name in names if concepts.id_of(connection, name) is not None}
    for name in names:
        if name not in known:
            check_new_name(name)
            if existing:
                raise _gone(name)
    return known


def _gone(name: str) -> UnknownConcept:
    fact = f"The concept '{name}' has been renamed or forgotten meanwhile, so nothing was saved."
    return UnknownConcept(Advice("concept-gone", fact, "`suchlike concepts` lists them."))


def examples_by_subfolder(
    folder: Path,
) -> tuple[list[tuple[str, Examples, Examples]], list[Example]]:
    """One for each subfolder that has photos, and apart from them the subfolder for none."""
    try:
        inside = sorted(path for path in folder.iterdir() if os.path.isdir(path))
    except OSError as error:
        raise InputError(f"Cannot read the folder {folder}: {error.strerror}.") from error
    inside = [path for path in inside if reaches(os.fsencode(path.name))]
    filled = [path for path in inside if not is_bare(path)]
    if not filled:
        raise InputError(f"{folder} has no subfolder with photos. Make one for each concept.")
    for path in sorted(set(inside) - set(filled)):
        logging.getLogger("suchlike").warning("Skipped %s: there are no photos in it.", path)
    none = [Example(path) for path in filled if path.name == NONE_FOLDER]
    return [(path.name, Example(path), ()) for path in filled if path.name != NONE_FOLDER], none
