"""`find(boxes=True)`: the photos listed get their boxes, and the boxes settle the doubtful ones."""

from dataclasses import replace
from pathlib import Path

from suchlike.library.boxes.boxer import Boxer, Job
from suchlike.library.boxes.settling import settled
from suchlike.library.records import Skipped
from suchlike.library.scoring.zoom import zoom_target
from suchlike.library.search.listing import Listing
from suchlike.library.search.query import LoadedQuery
from suchlike.library.search.results import Hit, Results
from suchlike.progress import OnProgress


def with_boxes(
    results: Results, sought: LoadedQuery, listing: Listing, boxer: Boxer, progress: OnProgress
) -> Results:
    """After Ctrl-C, only the photos that were boxed are listed."""
    concepts = [term.concept for term in sought.wanted]
    settles = len(sought.terms) == 1
    hits = list(results._hits)
    if settles and not (listing.top or listing.all):
        hits += results._doubtful
    jobs = [
        Job(zoom_target([hit.row], hit.time), dict.fromkeys(range(len(concepts)), hit.box))
        for hit in hits
    ]
    if results.partial:
        return replace(results, _hits=[], boxed=True)
    outcome = boxer.box(concepts, jobs, progress)
    changes: list[tuple[Hit, Hit]] = []
    for number, hit in enumerate(hits):
        if each := list(outcome.boxed.get(number, {}).values()):
            found = sorted((i for boxed in each for i in boxed.instances), key=lambda i: -i.score)
            new = hit._replace(boxes=tuple(found))
            if settles and not hit.example:
                score, probability = settled(hit.score, hit.probability, each[0].best)
                match = score > results.cutoff and (hit.match or bool(found))
                score = score if match else min(score, results.cutoff)
                new = new._replace(score=score, probability=probability, match=match)
            changes.append((hit, new))
    best = max((new.score for _, new in changes if not new.example), default=0.0)
    ranked = [h._replace(score=max(h.score, best + 1e-3)) if h.example else h for _, h in changes]
    ranked.sort(key=lambda hit: -hit.score)  # Examples stay first.
    listed = ranked if listing.top or listing.all else [hit for hit in ranked if hit.match]
    boxed: set[Path] = {hit.row.path for hit in ranked}
    misses = [hit.built() for hit in ranked if not hit.match]
    misses += [miss for miss in results.near_misses if miss.path not in boxed]
    skipped = (Skipped(hits[number].row.path, why) for number, why in outcome.failed.items())

    def gain(match: bool) -> float:
        """In the mistakes to expect among the matches, or among the other photos."""
        return sum(
            sign * abs(match - hit.probability)
            for pair in changes
            for sign, hit in zip((-1, 1), pair, strict=True)
            if hit.match == match
        )

    return replace(
        results,
        _hits=listed,
        boxed=True,
        match_count=results.match_count + sum(new.match - old.match for old, new in changes),
        present=max([results.present, *(hit.probability for hit in listed if not hit.example)]),
        likely_wrong=max(0.0, results.likely_wrong + gain(True)),
        likely_missed=max(0.0, results.likely_missed + gain(False)),
        near_misses=tuple(
            sorted(misses, key=lambda m: -m.score)[: max(len(results.near_misses), 24)]
        ),
        skipped=(*results.skipped, *skipped),
        partial=outcome.partial,
    )
