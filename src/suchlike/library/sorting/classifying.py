"""`classify`: a photo's answer does not depend on the rest of its batch."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from suchlike.advice import Advice
from suchlike.blas import one_core_a_product
from suchlike.encoders.loaded import Models
from suchlike.errors import PhotoError
from suchlike.learn.decision import cutoff_for
from suchlike.learn.pictures import PictureVectors
from suchlike.library.arguments import Pictures, check_number
from suchlike.library.examples.batches import Read, read_photos
from suchlike.library.examples.inputs import Input, outcomes
from suchlike.library.records import Answers, Classification, Skipped
from suchlike.library.sorting.verdicts import Scorers, Verdict, Zoomed
from suchlike.photos.decoding.pool import DecoderPool
from suchlike.progress import OnProgress
from suchlike.store.database import Database
from suchlike.store.tables import folders, pictures

_THUMBNAIL_SIDE = 240


class Judgement(NamedTuple):
    """What the concepts make of one photo, before a strictness is chosen."""

    path: Path
    verdicts: dict[float | None, list[Verdict]]  # By time, which is None for a photo.
    told: dict[str, bool]  # By concept, the user's own word on this photo.


class Sorting:
    def __init__(
        self,
        database: Database,
        models: Models,
        scorers: Scorers,
        strictness: float | None = None,
    ) -> None:
        """`strictness` takes the place of each concept's own."""
        check_number("strictness", strictness, -1, 1)
        self.strictness = strictness
        self._database = database
        self._models = models
        self._scorers = scorers
        with one_core_a_product(), database.read():
            self._fitted = list(scorers.fitted())
        self.names = self._scorers.all_names
        self.partial = False  # A zoom was interrupted.

    def notes(self, *, always: bool = False) -> tuple[Advice, ...]:
        fact = 'Too little is known of what else your photos show for "none" to be trusted.'
        remedy = "Give ten other pictures to `suchlike teach --none`, or teach more concepts."
        return (Advice("little-known", fact, remedy),) * (
            not always and self._scorers.know_little()
        )

    @one_core_a_product()
    def judge(self, paths: Sequence[Path], progress: OnProgress) -> dict[Path, Judgement | str]:
        """For each path, its judgement or why there is none."""
        scorers = self._scorers
        files, skipped = read_photos(self._database, self._models, scorers.info, paths, progress)
        photos = [picture for file in files for picture in file.frames or [file]]
        vectors = scorers.vectors_of(self._fitted, photos, progress)
        plain = self._verdicts(photos, vectors)
        zoomed = Zoomed({number: [] for number in range(len(photos))})
        if scorers.zooms:
            from suchlike.regions.zoom.zoomer import Target

            targets = [Target(p.path, p.digest, p.width, p.height, time=p.time) for p in photos]
            zoomed = scorers.zoom(targets, progress)
        self.partial = zoomed.partial
        found: dict[Path, Judgement | str] = {file.path: file.reason for file in skipped}
        found |= {photos[number].path: why for number, why in zoomed.failed.items()}
        if vectors.words is not None and any(scorer.needs_words for scorer in self._fitted):
            unread = compress(photos, np.invert(vectors.words.any(1)).flat)
            found |= {photo.path: "it could not be opened to be read for words" for photo in unread}
        for number, verdicts in zoomed.verdicts.items():
            photo = photos[number]
            told = scorers.told.get(photo.digest, {})
            judgement = found.setdefault(photo.path, Judgement(photo.path, {}, told))
            if isinstance(judgement, Judgement):
                judgement.verdicts[photo.time] = plain[number] + verdicts
        return found

    def _verdicts(self, photos: Sequence[Read], vectors: PictureVectors) -> list[list[Verdict]]:
        """For each photo, those that could be the answer or the runner-up, at any strictness."""
        with self._database.read() as connection:
            ids = [pictures.whole_at(connection, photo.digest, photo.time) for photo in photos]
        each = [scorer.judge_photos(vectors, ids) for scorer in self._fitted]
        found = []
        for row, photo in enumerate(photos):
            told = self._scorers.told.get(photo.digest, {})
            verdicts = [
                Verdict(
                    c.name, score := float(j.scores[row]), float(j.chances[row]), score > j.cutoff
                )
                for c, j in zip(self._scorers.plain, each, strict=True)
            ]
            verdicts.sort(key=lambda v: (told.get(v.concept) is False, -v.probability))
            others = [v for v in verdicts[2:] if v.score > cutoff_for(-1) or told.get(v.concept)]
            found.append(verdicts[:2] + others)
        return found

    def answer(
        self, judgement: Judgement, strictness: float | None = None, *, always: bool = False
    ) -> Classification:
        """The likeliest concept that matches, unless the user has said otherwise.

        A clip gets the answer of its best moment.
        """
        strictness = self.strictness if strictness is None else strictness
        answers = (self._answer_at(judgement, at, strictness, always) for at in judgement.verdicts)
        return max(answers, key=lambda answer: (answer.concept is not None, answer.score))

    def _answer_at(
        self, judgement: Judgement, time: float | None, strictness: float | None, always: bool
    ) -> Classification:
        verdicts, told = judgement.verdicts[time], judgement.told
        if strictness is not None:
            verdicts = [self._scorers.at_strictness(verdict, strictness) for verdict in verdicts]
        best, *others = sorted(
            verdicts,
            key=lambda v: (-told.get(v.concept, 0.5), not (v.match or always), -v.probability),
        )
        names = best.concept, others[0].concept if others else None
        concept, runner_up = (
            names if always or told.get(best.concept, best.match) else (None, names[0])
        )
        probability = float(told.get(best.concept, best.probability))
        return Classification(
            judgement.path,
            concept,
            best.score,
            runner_up,
            best.box,
            time=time,
            probability=probability,
        )


def classify(
    database: Database,
    models: Models,
    sorting: Sorting,
    given: Pictures,
    always: bool,
    aligned: bool,
    videos: bool | None,
    progress: OnProgress,
) -> Answers[Classification]:
    if videos is None:
        with database.read() as connection:
            videos = any(folder.videos for folder in folders.all_folders(connection))

    def classified(inputs: list[Input]) -> dict[Path, Classification | str]:
        found = {} if sorting.partial else sorting.judge([one.file for one in inputs], progress)
        rows: dict[Path, Classification | str] = {}
        for one in inputs:
            if isinstance(judgement := found.get(one.file), Judgement):
                row = sorting.answer(judgement, always=always)
                rows[one.file] = _of_memory(models.decoders(), one, row) if one.in_memory else row
            elif judgement is not None:
                rows[one.file] = judgement
        return rows

    found, passed = outcomes(given, classified, aligned=aligned, videos=videos)
    answers = Answers(
        Classification(row.path, None, math.nan, None, problem=row.reason)
        if isinstance(row, Skipped)
        else row
        for row in found
        if aligned or not isinstance(row, Skipped)
    )
    answers.skipped = tuple(row for row in found if isinstance(row, Skipped))
    answers.concepts, answers.partial = sorting.names, sorting.partial
    answers.notes = passed + sorting.notes(always=always)
    return answers


def _of_memory(decoders: DecoderPool, one: Input, row: Classification) -> Classification | str:
    """It keeps a thumbnail, since a gallery will have no file to read."""
    try:
        with decoders.open(one.file) as photo:
            thumbnail = photo.jpeg(_THUMBNAIL_SIDE, quality=75, exact=True)
            return replace(row, path=one.name, _thumbnail=thumbnail)
    except PhotoError as error:
        return error.reason
