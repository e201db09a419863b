"""From a concept to its scorer, in the one way that `find`, `tag`, `classify` and `teach` share."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from suchlike.encoders.loaded import Models
from suchlike.learn.pictures import PictureVectors
from suchlike.learn.scoring.scorer import fit
from suchlike.learn.scoring.sought import Sought
from suchlike.learn.scoring.unlabelled import Unlabelled
from suchlike.library.examples.reading import split
from suchlike.library.examples.stored import Description, vectors_of
from suchlike.library.scoring.cache import ScorerCache
from suchlike.library.scoring.scorer import ConceptScorer, Scored
from suchlike.library.scoring.unlabelled import unlabelled, with_words
from suchlike.library.scoring.words.examples import in_words
from suchlike.library.scoring.words.phrase import PhraseScorer
from suchlike.library.scoring.words.reading import Reading
from suchlike.library.scoring.words.texts import meaning_in, text_vector
from suchlike.library.selection.scope import Scope
from suchlike.library.selection.selection import Selection
from suchlike.library.spaces.choice import EncoderChoice
from suchlike.library.spaces.vectors import StoredVectors
from suchlike.library.spaces.words import helps_examples
from suchlike.progress import OnProgress
from suchlike.store.database import Database
from suchlike.store.tables import concepts, pictures
from suchlike.store.tables.concepts import EncodedExample, StoredConcept
from suchlike.store.tables.files import PhotoRow
from suchlike.store.tables.vectors import Vectors

if TYPE_CHECKING:
    from suchlike.library.examples.batches import Read

_MOST_RIVALS = 400


class Fitter:
    """Use it inside a read transaction."""

    def __init__(
        self, database: Database, choice: EncoderChoice, vectors: StoredVectors, models: Models
    ) -> None:
        self._database = database
        self._choice = choice
        self._vectors = vectors
        self._models = models

    def scorer(self, concept: StoredConcept, *, saved: bool = False) -> ConceptScorer:
        """That of a `saved` concept is kept, until it or a good part of the library changes.

        One with words is not, since it learns from each photo that is read for them.
        """
        return next(self.scorers([concept], saved=saved))

    def scorers(self, concepts: Iterable[StoredConcept], *, saved: bool) -> Iterator[ConceptScorer]:
        outside = self._outside()
        for concept in concepts:
            rivals = _rivals(concept, outside)
            if concept.text:
                yield self._of_words(concept, rivals)
            elif saved:
                yield self._cache(concept, rivals).get() or self._renewed(concept, rivals)
            else:
                yield self._unsaved(concept, rivals)

    def judge(self, concept: StoredConcept, scope: Scope) -> Scored:
        return self.scorer(concept).judge(scope)

    def renewed(self, concept: StoredConcept) -> ConceptScorer:
        """The scorer of a saved concept, fitted now."""
        rivals = _rivals(concept, self._outside())
        return self._of_words(concept, rivals) if concept.text else self._renewed(concept, rivals)

    def _renewed(self, concept: StoredConcept, rivals: Sequence[Description]) -> ConceptScorer:
        scorer = self._of_examples(concept, library := self._unlabelled(concept, rivals))
        # Indexing may have yet to fill a space, and then there will soon be a better one.
        waiting = self._choice.info.parts and library.parts is None
        if waiting or (helps_examples(self._choice) and not library.of_words):
            return scorer
        return self._cache(concept, rivals).put(scorer)

    def _unsaved(self, concept: StoredConcept, rivals: Sequence[Description]) -> ConceptScorer:
        return self._cache(concept, rivals).recent(
            self._vectors.snapshot(),
            lambda: self._of_examples(concept, self._unlabelled(concept, rivals)),
        )

    def _of_examples(self, concept: StoredConcept, library: Unlabelled) -> ConceptScorer:
        return self.fitted(self.sought(concept), library, concept.strictness)

    def fitted(self, sought: Sought, library: Unlabelled, strictness: float) -> ConceptScorer:
        with self._database.read() as connection:
            return ConceptScorer(fit(sought, library), pictures.last_id(connection), strictness)

    def sought(self, concept: StoredConcept) -> Sought:
        positives, negatives = split(concept.samples)
        text = self._text_vector(meaning_in(concept).phrase)
        boxed = sum(example.box is not None for example in positives) / max(len(positives), 1)
        yes, no = self._vectors_of(positives), self._vectors_of(negatives)
        if concept.text or self._in_two_spaces(concept):
            yes, no = (
                replace(vectors, words=in_words(self._database, self._models, examples))
                for vectors, examples in ((yes, positives), (no, negatives))
            )
        return Sought(yes, no, text, boxed)

    def unlabelled(self, concept: StoredConcept) -> Unlabelled:
        """The whole library, also for a search of one folder, which so shows what `tag` finds."""
        return self._unlabelled(concept, _rivals(concept, self._outside()))

    def _unlabelled(self, concept: StoredConcept, rivals: Sequence[Description]) -> Unlabelled:
        library = unlabelled(self._vectors, self._choice.info, rivals, self._vectors_of)
        if concept.text or self._in_two_spaces(concept):
            return with_words(library, self._vectors, for_examples=not concept.text)
        return library

    def reading(
        self, selection: Selection, progress: OnProgress, only: Sequence[PhotoRow] | None = None
    ) -> Reading:
        """For the concepts with words, whose photos are read before they are judged."""
        scope = partial(Scope, self._database, self._vectors, selection, only)
        return Reading(self._database, self._models, scope, progress)

    def photos(
        self, scorers: Sequence[ConceptScorer], photos: Sequence["Read"], progress: OnProgress
    ) -> PictureVectors:
        """Photos that need not be indexed, in the spaces that these scorers use."""
        vectors = vectors_of(photos, self._choice.info, self._choice.normalisation)
        if not any(scorer.uses_words for scorer in scorers):
            return vectors
        whole = [
            EncodedExample(p.path, None, p.digest, p.width, p.height, p.vector, time=p.time)
            for p in photos
        ]
        return replace(vectors, words=in_words(self._database, self._models, whole, progress))

    def _of_words(self, concept: StoredConcept, rivals: Sequence[Description]) -> ConceptScorer:
        """The examples show all that the words want, and nothing of what they leave out."""
        meaning, sought = meaning_in(concept), self.sought(concept)
        library = self._unlabelled(concept, rivals)
        wanted = [sought] * bool(meaning.phrase or len(sought.examples))
        wanted += [replace(sought, text=self._text_vector(thing)) for thing in meaning.things]
        unwanted = [Sought(sought.examples[:0], text=self._text_vector(t)) for t in meaning.without]
        first, *others = (
            self.fitted(one, library, concept.strictness) for one in wanted + unwanted
        )
        if wanted and not others:
            return first
        each, count = tuple(one.fitted for one in (first, *others)), len(wanted)
        return PhraseScorer(
            each[0], first.newest, first.strictness, each[:count], each[count:], library.pictures
        )

    def _text_vector(self, text: str | None) -> Vectors | None:
        return text_vector(self._database, self._models, text) if text else None

    def _in_two_spaces(self, concept: StoredConcept) -> bool:
        return not concept.zoom and helps_examples(self._choice)

    def _cache(self, concept: StoredConcept, rivals: Sequence[Description]) -> ScorerCache:
        choice = self._choice
        spaces = choice.info.kind, choice.normalisation, str(self._in_two_spaces(concept))
        return ScorerCache(self._database, concept, spaces, rivals)

    def _outside(self) -> dict[bytes, Description]:
        """By content, the saved examples that are not in the library."""
        with self._database.read() as connection:
            found = concepts.outside_examples(
                connection, self._choice.info.dimensions, _MOST_RIVALS
            )
        return {digest: Description(*each) for digest, each in found.items()}

    def _vectors_of(self, examples: Sequence[EncodedExample | Description]) -> PictureVectors:
        return vectors_of(examples, self._choice.info, self._choice.normalisation)


def _rivals(concept: StoredConcept, outside: Mapping[bytes, Description]) -> list[Description]:
    """None if they are all this concept's own."""
    return [] if outside.keys() <= {s.digest for s in concept.samples} else list(outside.values())
