"""What is sought: saved concepts, and one made of the examples and words that were given."""

import os
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from suchlike.encoders.info import EncoderInfo
from suchlike.encoders.loaded import Models
from suchlike.errors import InputError, PhotoError
from suchlike.library.arguments import Examples, check_number, chosen_zoom
from suchlike.library.concepts.none_pictures import with_none
from suchlike.library.concepts.saved import load_concept, load_none
from suchlike.library.examples.cache import ExampleCache
from suchlike.library.examples.reading import ExampleReader, merged, split
from suchlike.library.records import Zoom
from suchlike.library.scoring.words.texts import cannot_zoom, checked_text, meaning_in, text_vector
from suchlike.library.scoring.zoom import Zooming, check_boxes
from suchlike.library.search.expansion import Expansion
from suchlike.library.spaces.choice import EncoderChoice
from suchlike.library.spaces.words import helps_examples
from suchlike.progress import OnProgress
from suchlike.store.database import Database
from suchlike.store.tables import concepts
from suchlike.store.tables.concepts import EncodedExample, StoredConcept

_QUOTES = '["“”«»]'


@dataclass(frozen=True)
class Query:
    """As the caller gave it."""

    examples: Examples = ()
    negatives: Examples = ()
    text: str | None = None
    concepts: Sequence[str] = ()
    any: bool = False
    without: Sequence[str] = ()
    without_text: Sequence[str] = ()
    strictness: float | None = None
    zoom: Zoom | None = None
    square: bool = False
    expansion: Expansion | None = None
    boxes: bool = False

    def __post_init__(self) -> None:
        check_number("strictness", self.strictness, -1, 1)

    @property
    def is_empty(self) -> bool:
        """Whether every field is left out. No example is taken from an iterator to find out."""
        return all(
            value is None or value is False or (isinstance(value, list | tuple) and not value)
            for value in vars(self).values()
        )


class Term(NamedTuple):
    """A concept to look for, saved or not, with all that the query adds to it."""

    concept: StoredConcept
    saved: bool  # Nothing was added, so the scorer that `tag` uses serves.


class LoadedQuery(NamedTuple):
    """A query whose concepts are loaded and whose examples are read."""

    query: Query
    info: EncoderInfo  # Of the encoder that its vectors are from.
    wanted: Sequence[Term]
    unwanted: Sequence[Term]
    given: Sequence[EncodedExample]  # The user's word on the result as a whole.
    cache: ExampleCache  # To be saved once the search has worked.

    @property
    def terms(self) -> list[Term]:
        return [*self.wanted, *self.unwanted]

    @property
    def zooms(self) -> bool:
        return any(term.concept.zoom for term in self.terms)

    @property
    def has_words(self) -> bool:
        return any(term.concept.text for term in self.terms)

    @property
    def understood(self) -> str | None:
        """How the words were taken apart, if they were."""
        meanings = [meaning_in(term.concept) for term in self.wanted if term.concept.text]
        said = [str(meaning) for meaning in meanings if meaning.things or meaning.without]
        refused = [term.concept.text for term in self.unwanted if not term.concept.name]
        return ", ".join([*said, *(f"without “{words}”" for words in refused)]) or None

    @property
    def positives(self) -> list[EncodedExample]:
        return [example for term in self.wanted for example in split(term.concept.samples)[0]]


def sought_by(
    query: Query, database: Database, choice: EncoderChoice, models: Models, progress: OnProgress
) -> LoadedQuery:
    """Whatever can be refused is refused here, before the library is touched."""
    info = choice.info
    wanted, unwanted = (
        _saved(database, choice, query, names) for names in (query.concepts, query.without)
    )
    if both := {term.concept.name for term in wanted} & {term.concept.name for term in unwanted}:
        raise InputError(f"'{both.pop()}' is both searched for and left out. Choose one.")
    # Examples add to the words, or else to a single concept. Beside several, they are one more.
    text = None if query.text is None else checked_text(query.text)
    refused = [checked_text(words) for words in query.without_text]
    if refused and not (text or wanted or query.examples):
        text = f"not “{re.sub(_QUOTES, '', refused.pop(0))}”"
    worded = [_as_asked(query, StoredConcept("", (), text=words)) for words in refused]
    unwanted += [Term(concept, saved=False) for concept in worded]
    extends = len(wanted) == 1 and not text
    first = wanted[0].concept if extends else _as_asked(query, StoredConcept("", (), text=text))
    named = [term.concept for term in (*wanted, *unwanted)]
    if any(concept.zoom for concept in (first, *named)):
        Zooming(database, choice, models).zoomer()
    _check_words(query, [first] * bool(text) + named)
    models.check_device(info)
    reader = ExampleReader(database, models, info, pixels=bool(first.zoom), square=query.square)
    given = _read(database, reader, query, progress)
    for concept in [first] * bool(text) + worded:
        for words in meaning_in(concept).texts:
            text_vector(database, models, words)  # The model may be missing, or they too long.
    if text or len(wanted) < 2 or split(given)[0]:
        if text or given or not wanted:
            wanted = [Term(_extended(first, given), saved=False), *wanted[extends:]]
        if len(wanted) == 1 and not unwanted:
            given = list(wanted[0].concept.samples)
    return LoadedQuery(query, info, wanted, unwanted, given, reader.cache)


def _check_words(query: Query, concepts: Sequence[StoredConcept]) -> None:
    if any(concept.text for concept in concepts):
        if query.expansion:
            raise InputError(
                "--expand, --neighbours and --ridge are for examples alone, not words."
            )
        if query.zoom and all(concept.text for concept in concepts):
            raise cannot_zoom()


def _saved(
    database: Database, choice: EncoderChoice, query: Query, names: Sequence[str]
) -> list[Term]:
    terms = {}
    for name in names:
        concept = load_concept(database, name, pixels=False)
        looks = query.boxes or chosen_zoom(query.zoom, concept.zoom)
        if concept.text or helps_examples(choice) or looks:
            concept = load_concept(database, name, pixels=True)
        concept = with_none(concept, load_none(database, pixels=False))
        terms[concept.name] = Term(_as_asked(query, concept), saved=not query.expansion)
    return list(terms.values())


def _as_asked(query: Query, concept: StoredConcept) -> StoredConcept:
    zoom = None if concept.text else chosen_zoom(query.zoom, concept.zoom)
    strictness = concept.strictness if query.strictness is None else query.strictness
    return replace(concept, strictness=strictness, zoom=zoom)


def _read(
    database: Database, reader: ExampleReader, query: Query, progress: OnProgress
) -> list[EncodedExample]:
    try:
        return reader.read(query.examples, query.negatives, progress)
    except PhotoError as error:
        with database.read() as connection:
            names = {name.casefold(): name for name in concepts.names(connection)}
        name = names.get(concepts.key(Path(error.path).name).casefold())
        path = Path(error.path)
        if os.path.lexists(path) or not (name or (path.parent == Path.cwd() and not path.suffix)):
            raise
        if query.text is not None:
            remedy = "Several words after --text need quotes around them."
        elif name:
            remedy = f"To search for the concept, use --concept '{name}'."
        else:
            remedy = f"To search by words, use --text {shlex.quote(path.name)}."
        raise PhotoError(path, f"{error.reason.rstrip('.')}. {remedy}") from None


def _extended(concept: StoredConcept, given: Sequence[EncodedExample]) -> StoredConcept:
    examples = merged(concept.samples, given)
    if not (concept.text or split(examples)[0]):
        if concept.samples:
            raise InputError(f"Every example of '{concept.name}' is ruled out. Keep at least one.")
        raise InputError("Give at least one example, some words, a concept, or a filter.")
    if concept.zoom:
        check_boxes(examples)
    return replace(concept, samples=tuple(examples))
