"""The library's records, as the API gives them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from suchlike.library.records import Concept, Example, IndexReport, SidecarChange
from suchlike.library.search.results import Results
from suchlike.web import models
from suchlike.web.jobs import Job
from suchlike.web.uploads import Uploads


@dataclass(frozen=True)
class Found:
    """What a zoom job keeps: its reply, and the exact paths for the list."""

    results: Results
    reply: models.ResultsJson


@dataclass(frozen=True)
class Plan:
    """What a preview job keeps: its reply, and the very changes that the reply shows."""

    changes: list[SidecarChange]
    ids: dict[Path, int]
    reply: models.SidecarsJson


def results(found: Results, examples: Sequence[Example], offset: int = 0) -> models.ResultsJson:
    return models.ResultsJson.model_validate(
        {
            "results": found[offset:],
            "offset": offset,
            "near_misses": found.near_misses,
            "questions": found.questions,
            "cutoff": found.cutoff,
            "match_count": found.match_count,
            "searched": found.searched,
            "example_count": len(found.examples),
            "suspects": [i for i, example in enumerate(examples) if example in found.suspects],
            "skipped": found.skipped,
            "notes": found.notes,
            "advice": found.notes,
            "partial": found.partial,
        }
    )


def concept(saved: Concept, uploads: Uploads) -> models.ConceptJson:
    reply = models.ConceptJson.model_validate(saved)
    for shown, example in zip(reply.examples, saved.examples, strict=True):
        shown.uploaded = uploads.holds(example.path)
    return reply


def directory(path: Path) -> models.DirectoryJson:
    return models.DirectoryJson(name=path.name or str(path), path=str(path), uri=path.as_uri())


def job(running: Job) -> models.JobJson:
    state = models.JobStateJson.model_validate(running)
    result = running.result if state.state == "done" else None
    if isinstance(result, Found | Plan):
        result = result.reply
    elif isinstance(result, IndexReport):
        result = models.IndexReportJson.model_validate(result)
    return models.JobJson.model_validate({**dict(state), "result": result})
