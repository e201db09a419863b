"""The user's word is final: an example matches and a negative does not, whatever their scores."""

from collections.abc import Sequence

from suchlike.photos.formats import however_turned
from suchlike.store.tables.concepts import EncodedExample


def overrides(examples: Sequence[EncodedExample]) -> dict[bytes, bool]:
    """By content, whether the user said that the photo matches.

    A negative with a box or a time says nothing about the rest of its photo or clip, and so an
    example wins over it.
    """
    refused = {e.digest: False for e in examples if e.negative and (e.box, e.time) == (None, None)}
    told = refused | {e.digest: True for e in examples if not e.negative}
    return {same: matches for digest, matches in told.items() for same in however_turned(digest)}
