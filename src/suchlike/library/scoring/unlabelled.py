"""The library as a scorer learns from it, in which a clip counts as one photo."""

from collections.abc import Callable, Sequence
from typing import cast

from suchlike.encoders.info import EncoderInfo
from suchlike.encoders.spaces import parts_kind
from suchlike.learn.packaged import packaged_background
from suchlike.learn.pictures import Pictures, PictureVectors
from suchlike.learn.scoring.unlabelled import Statistics, Unlabelled
from suchlike.library.examples.stored import Description
from suchlike.library.selection.scope import partly_read
from suchlike.library.spaces.vectors import StoredVectors
from suchlike.library.spaces.words import words_space
from suchlike.recent import Recent
from suchlike.store.caches.pools import StoredPool

_MOSTLY_READ = 0.9


def unlabelled(
    vectors: StoredVectors,
    info: EncoderInfo,
    rivals: Sequence[Description],
    vectors_of: Callable[[Sequence[Description]], PictureVectors],
) -> Unlabelled:
    """It is kept with the snapshot, since working out its main axes costs as much as a search."""
    remembered = vectors.snapshot().remembered
    known: Recent[int, Unlabelled] = remembered.setdefault("unlabelled", Recent(2))
    key = hash(tuple(rival.vector.tobytes() for rival in rivals))
    return known.get(key, lambda: _made(vectors, info, vectors_of(rivals) if rivals else None))


def _made(vectors: StoredVectors, info: EncoderInfo, rivals: PictureVectors | None) -> Unlabelled:
    snapshot = vectors.snapshot()
    pool = snapshot.pool()
    pool = pool if pool.leading.all() else pool.where(pool.leading)
    parts, packaged = vectors.parts(pool), packaged_background(parts_kind(info.kind), "l2")
    return Unlabelled(
        Pictures(pool, parts),
        Statistics(snapshot.background, vectors.packaged()),
        None if parts is None else lambda: Statistics(parts.background, packaged),
        rivals=rivals,
    )


def with_words(library: Unlabelled, vectors: StoredVectors, *, for_examples: bool) -> Unlabelled:
    """With the space of words. It serves `for_examples` once nearly all photos have been read."""
    words = partly_read(vectors, cast(StoredPool, library.pictures.whole))
    packaged, statistics = packaged_background(words_space().kind, "l2"), None
    if for_examples and len(words.read) and words.read.mean() >= _MOSTLY_READ:
        statistics = Statistics(vectors.snapshot(words_space()).background, packaged)
    return library.with_words(words, statistics, packaged.mean if packaged else None)
