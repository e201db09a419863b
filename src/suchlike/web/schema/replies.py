"""The library's records, as the API gives them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, runtime_checkable

from suchlike.library.records import Concept, Example, Folder, IndexReport, SidecarChange
from suchlike.library.search.results import Results
from suchlike.web.jobs import Job
from suchlike.web.schema import outputs
from suchlike.web.uploads import Uploads


@runtime_checkable
class _Kept(Protocol):
    """A job's result that holds more than its reply shows, for the requests that follow."""

    @property
    def reply(self) -> object: ...


@dataclass(frozen=True)
class Found:
    """A search's reply, and the exact paths for its list."""

    results: Results
    reply: outputs.ResultsJson


@dataclass(frozen=True)
class Plan:
    """What a preview job keeps: its reply, and the very changes that the reply shows."""

    changes: list[SidecarChange]
    ids: dict[Path, int]
    reply: outputs.SidecarsJson


def results(
    found: Results,
    examples: Sequence[Example | None],
    left_out: Sequence[outputs.LeftOutJson],
    stretch: slice,
) -> outputs.ResultsJson:
    return outputs.ResultsJson.model_validate(
        {
            "results": found[stretch],
            "offset": stretch.start or 0,
            "near_misses": found.near_misses,
            "questions": found.questions,
            "cutoff": found.cutoff,
            "match_count": found.match_count,
            "searched": found.searched,
            "present": found.present,
            "likely_wrong": found.likely_wrong,
            "likely_missed": found.likely_missed,
            "summary": found.summary,
            "example_count": len(found.examples),
            "suspects": [i for i, example in enumerate(examples) if example in found.suspects],
            "skipped": found.skipped,
            "notes": found.notes,
            "advice": found.notes,
            "partial": found.partial,
            "left_out": left_out,
            "read": found.read,
            "unread": found.unread,
        }
    )


def concept(saved: Concept, uploads: Uploads) -> outputs.ConceptJson:
    reply = outputs.ConceptJson.model_validate(saved)
    for shown, example in zip(reply.examples, saved.examples, strict=True):
        shown.uploaded = uploads.holds(example.path)
    return reply


def directory(path: Path) -> outputs.DirectoryJson:
    return outputs.DirectoryJson(name=path.name or str(path), path=str(path), uri=path.as_uri())


def folder(known: Folder, *, stalled: bool) -> outputs.FolderJson:
    inside = [directory(path) for path in known.away_inside]
    facts = {
        **vars(known),
        **dict(directory(known.path)),
        "away_inside": inside,
        "stalled": stalled,
    }
    return outputs.FolderJson.model_validate(facts)


def job(running: Job) -> outputs.JobJson:
    state = outputs.JobStateJson.model_validate(running)
    result = running.result if state.state == "done" else None
    if isinstance(result, _Kept):
        result = result.reply
    elif isinstance(result, IndexReport):
        result = outputs.IndexReportJson.model_validate(result)
    return outputs.JobJson.model_validate({**dict(state), "result": result})
