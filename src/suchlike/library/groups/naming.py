"""Each group's name. No model is loaded, and no photo is read for it."""

from collections.abc import Sequence

import numpy as np

from suchlike.learn.naming.vocabulary import Floats, packaged_vocabulary
from suchlike.learn.pool import Rows
from suchlike.learn.words.picture_map import packaged_map
from suchlike.library.selection.scope import Scope
from suchlike.library.spaces.words import words_space

_OF_A_GROUP = 16, 48  # Photos that it is named by: fewer, once there are many groups,
_OF_ALL_GROUPS = 8000  # to stay near so many in all.
_OF_THE_FOLDER = 512
_LEAST_PHOTOS = 3


def names_of(scope: Scope, rows: Rows, groups: Sequence[Rows]) -> list[str | None]:
    """`groups` holds places among `rows`, which are the scope's selected photos."""
    vocabulary = packaged_vocabulary(words_space().kind)
    folder = _mean_in_words(scope, rows, _OF_THE_FOLDER)
    if vocabulary is None or folder is None:
        return [None] * len(groups)
    most = int(np.clip(_OF_ALL_GROUPS // max(len(groups), 1), *_OF_A_GROUP))
    means = (_mean_in_words(scope, rows[members], most) for members in groups)
    return [None if mean is None else vocabulary.name(mean, folder) for mean in means]


def _mean_in_words(scope: Scope, rows: Rows, most: int) -> Floats | None:
    """Of an even sample: of what was read for words, and of the guess where nothing was."""
    own, words = scope.snapshot, scope.words
    guess = packaged_map(own.kind, words_space().kind) if own.normalisation == "l2" else None
    if guess is None:
        rows = rows[words.read[rows]]
    if len(rows) < _LEAST_PHOTOS:
        return None
    rows = rows[:: -(-len(rows) // most)]
    read = words.read[rows]
    vectors = [words.pool.take(rows[read])] if read.any() else []
    if guess and not read.all():
        vectors.append(guess.vectors(scope.pool, scope.parts, rows[~read]))
    return np.asarray(np.vstack(vectors).mean(0), np.float32)
