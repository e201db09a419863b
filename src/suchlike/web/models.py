"""The JSON that the API takes and gives. Its keys are promises: add, but never change."""

import os
from datetime import date, datetime
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from suchlike.photos.dates.order import DateSource
from suchlike.web.jobs import Kind, State


def readable(text: object) -> object:
    """JSON cannot hold the bytes of a file name that are not UTF-8, so they become U+FFFD."""
    if isinstance(text, os.PathLike):
        text = os.fspath(text)
    if isinstance(text, str) and not text.isascii():
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text


def _no_boolean(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("true and false are not numbers")
    return value


LARGEST_ID = 2**53
_NUMBER = BeforeValidator(_no_boolean)

Text = Annotated[str, BeforeValidator(readable)]
Id = Annotated[int, Field(ge=0, le=LARGEST_ID), _NUMBER]
Box = Annotated[
    tuple[Id, Id, Id, Id], Field(description="x, y, width, height, in pixels of the upright photo.")
]
Strictness = Annotated[
    float, Field(ge=-1, le=1, description="-1 for fewer misses, 1 for fewer mistakes."), _NUMBER
]
Zoom = Annotated[
    Annotated[int, Field(ge=0, le=10_000), _NUMBER] | Literal["all"],
    Field(description="How many regions of each photo to look at. 0 is no zoom."),
]
Questions = Annotated[int, Field(ge=0, le=100, description="How many questions to offer."), _NUMBER]
Name = Annotated[str, Field(min_length=1)]


class _Asked(BaseModel):
    model_config = ConfigDict(extra="forbid")


class _Given(BaseModel):
    model_config = ConfigDict(from_attributes=True)


class ExampleJson(_Asked):
    photo: Id | str = Field(description="A photo's id (a number) or an upload's id (a string).")
    box: Box | None = None


class QueryJson(_Asked):
    examples: list[ExampleJson] = []
    negatives: list[ExampleJson] = []
    concept: Name | None = Field(None, description="A saved concept, to which examples add.")
    strictness: Strictness | None = None


class SearchJson(QueryJson):
    top: Id | None = Field(None, ge=1, description="The best N, in place of all the matches.")
    offset: Id = Field(0, description="Leave out this many of the best results.")
    questions: Questions = 0


class ZoomSearchJson(QueryJson):
    zoom: Zoom = 4
    questions: Questions = 0


class LessonJson(_Asked):
    name: Name
    examples: list[ExampleJson] = []
    negatives: list[ExampleJson] = []
    remove: list[Id] = Field([], description="Ids of the concept's saved examples.")
    existing: bool = Field(False, description="Fail if no concept has this name any more.")
    strictness: Strictness | None = None
    zoom: Zoom | None = None


class RenamingJson(_Asked):
    name: Name


class IndexingJson(_Asked):
    folder: str | None = Field(
        None, description="A whole path or a `file:` URI. Without it, all folders are refreshed."
    )


class SidecarChoiceJson(_Asked):
    concepts: list[Name] = Field([], description="Without any, all concepts.")
    short_names: bool = Field(False, description="`photo.xmp` in place of `photo.jpg.xmp`.")
    untag: bool = Field(
        False, description="Take our tags out: those named, or all. Their concepts need not exist."
    )
    zoom_job: str | None = Field(
        None, description="The id of a finished zoom for the one concept, to compare the tags with."
    )


class ApprovalJson(_Asked):
    preview: str = Field(description="The id of a finished preview job.")


class AdviceJson(_Given):
    code: str = Field(description="The kind of advice. It never changes, though the words may.")
    fact: Text
    remedy: Text = Field(description="What to do about it on the command line. It may be empty.")


class ProblemJson(_Given):
    detail: Text
    advice: AdviceJson | None = Field(None, description="`detail` in parts, if it has a code.")


class PhotoJson(_Given):
    id: int
    path: Text
    width: int
    height: int
    taken: datetime = Field(description="As a clock showed it, with no time zone.")
    taken_from: DateSource = Field(description="Where that date was found.")


class UploadJson(_Given):
    id: str
    width: int
    height: int


class DayJson(_Given):
    date: date
    photos: int


class TimelineJson(_Given):
    """Every photo, newest first, in columns."""

    ids: list[int]
    widths: list[int]
    heights: list[int]
    days: list[DayJson] = Field(description="Consecutive runs of the photos.")


class MatchJson(_Given):
    photo: PhotoJson
    score: float
    match: bool = Field(description="It is above the cut-off.")
    example: bool
    box: Box | None


class SkippedJson(_Given):
    path: Text
    reason: Text


class ResultsJson(_Given):
    results: list[MatchJson] = Field(description="Best first.")
    offset: int = Field(description="How many better results were left out.")
    near_misses: list[MatchJson] = Field(description="A few photos just below the cut-off.")
    questions: list[MatchJson] = Field(description="The photos whose yes or no would help most.")
    cutoff: float
    match_count: int = Field(description="All that are above the cut-off, whatever `top` is.")
    searched: int
    example_count: int = Field(description="The examples in use, with those of the concept.")
    suspects: list[int] = Field(description="Positions of the examples that look wrong.")
    skipped: list[SkippedJson]
    notes: list[Text]
    advice: list[AdviceJson] = Field(description="`notes` in parts.")
    partial: bool = Field(description="A zoom was stopped before it had seen every photo.")


class ConceptExampleJson(_Given):
    id: int
    path: Text
    box: Box | None
    negative: bool
    suspect: bool
    uploaded: bool = Field(False, description="`path` is only that of a copy in the cache.")


class ConceptJson(_Given):
    name: Text
    examples: list[ConceptExampleJson]
    strictness: float
    zoom: Zoom | None
    outgrown: bool = Field(description="The library has changed much since it was taught.")


class SidecarChangeJson(_Given):
    photo: int | None
    path: Text
    sidecar: Text
    added: list[Text]
    removed: list[Text]
    problem: Text | None = Field(description="Why this sidecar is left alone.")


class DisputedJson(_Given):
    photo: PhotoJson
    box: Box | None


class DifferenceJson(_Given):
    count: int
    photos: list[DisputedJson] = Field(description="The first few, best first.")


class ComparisonJson(_Given):
    """Where a concept's tags, from its saved weights, differ from the matches of its search."""

    only_listed: DifferenceJson
    only_tagged: DifferenceJson


class SidecarsJson(_Given):
    changes: list[SidecarChangeJson]
    matched: int = Field(description="Photos that match, whether their sidecars change or not.")
    comparison: ComparisonJson | None = Field(
        description="Only for one concept. If it zooms, only with a `zoom_job`."
    )
    skipped: list[SkippedJson]
    notes: list[Text]
    advice: list[AdviceJson] = Field(description="`notes` in parts.")


class IndexReportJson(_Given):
    added: int
    changed: int
    moved: int
    removed: int
    unchanged: int
    skipped: list[SkippedJson]


class ProgressJson(_Given):
    stage: Text
    done: int
    total: int | None


class JobStateJson(_Given):
    id: str
    kind: Kind
    state: State
    progress: ProgressJson | None
    error: Text | None
    advice: AdviceJson | None = Field(description="`error` in parts, if it has a code.")
    folder: str | None = Field(description="The URI of the folder that an index job was given.")


class JobJson(JobStateJson):
    result: IndexReportJson | ResultsJson | ConceptJson | SidecarsJson | None = Field(
        description="Once `done`: that of index, of zoom, of teach, or of preview and write."
    )


class DirectoryJson(_Given):
    name: Text
    path: Text
    uri: str = Field(description="The exact path, also where it is not UTF-8.")


class ListingJson(_Given):
    trail: list[DirectoryJson] = Field(description="From the top of the disk down to this folder.")
    folders: list[DirectoryJson]
    places: list[DirectoryJson] = Field(description="Where photos usually are on this machine.")


class FolderJson(DirectoryJson):
    photos: int
    away: bool = Field(description="It is missing or empty now, and kept as it was.")


class FoldersJson(_Given):
    folders: list[FolderJson]
    indexing: JobStateJson | None = Field(
        description="The index job in progress, or else the last."
    )
    edition: str = Field(description="Changes when pictures fetched earlier may be out of date.")


class StatusJson(_Given):
    path: Text
    photos: int
    videos: int
    other_formats: dict[str, int] = Field(description="Pictures with no reader, by extension.")
    raw_left: int = Field(description="RAW files that wait for rawpy to be installed.")
    concepts: int
    skipped: list[SkippedJson]
    encoder: Text
    database_bytes: int
    cache_bytes: int
