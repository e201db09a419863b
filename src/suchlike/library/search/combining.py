"""Several concepts in one search: all of them, any of them, and without some."""

from collections.abc import Sequence

from suchlike.learn.decision import combined
from suchlike.library.scoring.scorer import Scored
from suchlike.library.search.query import LoadedQuery
from suchlike.library.selection.scope import Scope


def judged_together(sought: LoadedQuery, scope: Scope, each: Sequence[Scored]) -> Scored:
    """`each` has an answer for each of the terms."""
    if len(each) == 1:
        return each[0]
    terms, count = zip(each, sought.terms, strict=True), len(sought.wanted)
    answered = [scored.answered(scope, term.concept.samples) for scored, term in terms]
    return Scored(
        **vars(combined(answered[:count], answered[count:], any_of=sought.query.any)),
        suspects=each[0].suspects,
        boxes=next((one.boxes for one in each[:count] if one.boxes is not None), None),
        skipped=tuple(file for one in each for file in one.skipped),
        partial=any(one.partial for one in each),
    )
