"""The bodies of replies."""

from datetime import date, datetime

from pydantic import BaseModel, ConfigDict, Field

from suchlike.photos.dates.order import DateSource
from suchlike.web.jobs import Kind, State
from suchlike.web.schema.fields import Box, Text, Zoom


class _Given(BaseModel):
    model_config = ConfigDict(from_attributes=True)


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
    version: int = Field(description="It changes with the content. Send it for a picture.")
    duration: float | None = Field(description="A clip's, in seconds.")


class PhotoNowJson(PhotoJson):
    readable: bool = Field(description="Its file can be read now.")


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
    versions: list[int]
    durations: dict[int, float] = Field(description="The seconds of each clip, by its id.")
    days: list[DayJson] = Field(description="Consecutive runs of the photos.")


class InstanceJson(_Given):
    box: Box
    score: float = Field(description="The chance that the box is right.")


class BoxesJson(_Given):
    boxes: list[InstanceJson] = Field(description="Best first.")


class MatchJson(_Given):
    photo: PhotoJson
    score: float
    probability: float = Field(description="The chance that it has the thing.")
    match: bool = Field(description="It is above the cut-off.")
    example: bool
    box: Box | None
    boxes: list[InstanceJson] | None = Field(description="Best first, if they were asked for.")
    count: int | None
    time: float | None = Field(description="A clip's best moment, in seconds.")
    read: bool | None = Field(description="With words: it was read for them, not guessed at.")
    says: Text | None = Field(description="The line of text that the filter `says` matched.")


class SkippedJson(_Given):
    path: Text
    reason: Text


class LeftOutJson(_Given):
    negative: bool
    position: int = Field(description="Among the request's examples, or its negatives.")
    reason: Text


class ResultsJson(_Given):
    results: list[MatchJson] = Field(description="Best first.")
    offset: int = Field(description="How many better results were left out.")
    near_misses: list[MatchJson] = Field(description="A few photos just below the cut-off.")
    questions: list[MatchJson] = Field(description="The photos whose yes or no would help most.")
    cutoff: float
    match_count: int = Field(description="All that are above the cut-off, whatever `top` is.")
    searched: int
    present: float = Field(description="The chance that these photos have the thing at all.")
    likely_wrong: float = Field(description="How many of the matches are expected to be wrong.")
    likely_missed: float = Field(description="How many other photos are expected to have it.")
    summary: Text
    example_count: int = Field(description="The examples in use, with those of the concept.")
    suspects: list[int] = Field(description="Positions of the examples that look wrong.")
    skipped: list[SkippedJson]
    notes: list[Text]
    advice: list[AdviceJson] = Field(description="`notes` in parts.")
    partial: bool = Field(description="A zoom, or reading for words, was stopped before its end.")
    left_out: list[LeftOutJson] = Field(description="What a `lenient` search could not use.")
    read: int = Field(description="The photos that this search has read for words.")
    unread: int = Field(description="With words: the photos not yet read for them.")


class SuggestionJson(_Given):
    filter: str = Field(description="The key of a search that takes this `value`.")
    value: Text
    photos: int


class DownloadJson(_Given):
    download_bytes: int = Field(description="What the next use of the model would download.")


class ConceptExampleJson(_Given):
    id: int
    path: Text
    box: Box | None
    time: float | None
    negative: bool
    suspect: bool
    uploaded: bool = Field(False, description="`path` is only that of a copy in the cache.")


class ConceptJson(_Given):
    name: Text
    text: Text | None
    examples: list[ConceptExampleJson]
    strictness: float
    zoom: Zoom | None


class SidecarChangeJson(_Given):
    photo: int | None
    path: Text
    sidecar: Text
    added: list[Text]
    removed: list[Text]
    problem: Text | None = Field(description="Why this sidecar is left alone.")
    deleted: bool = Field(description="It holds nothing but our tags, and so is deleted.")


class TakenOutJson(_Given):
    photo: int
    concept: Text


class SidecarsJson(_Given):
    changes: list[SidecarChangeJson]
    matched: int = Field(description="Photos that match, whether their sidecars change or not.")
    unmatched: list[int] = Field([], description="Those of the given `photos` that do not match.")
    taken_out: list[TakenOutJson] = Field(description="Tags that the user removed elsewhere.")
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
    away: list[Text] = Field(description="Folders and drives that are missing or empty now.")


class GroupJson(_Given):
    name: Text | None = Field(description="Null if no word fits.")
    photos: int
    typical: list[PhotoJson] = Field(description="The few most typical.")
    examples: list[int] = Field(description="Ids of photos that serve as examples of the group.")


class GroupsJson(_Given):
    groups: list[GroupJson] = Field(description="The largest first.")
    ungrouped: int
    among: int = Field(description="How many photos the library had.")


class OutliersJson(_Given):
    outliers: list[PhotoJson] = Field(description="The strangest first.")


class CopyJson(_Given):
    photo: PhotoJson
    size: int
    spare: bool
    held: Text | None = Field(description="Why it is not spare, although it is not the keeper.")


class MergeJson(_Given):
    sidecar: Text
    values: dict[str, Text] = Field(description="What the keeper's sidecar would gain, by name.")
    problem: Text | None


class DuplicateSetJson(_Given):
    number: int
    copies: list[CopyJson] = Field(description="The keeper first.")
    exact: bool = Field(description="All the files are identical.")
    merge: MergeJson | None = Field(description="What only its held copies say.")


class DuplicatesJson(_Given):
    sets: list[DuplicateSetJson] = Field(description="Those that would free most come first.")
    among: int = Field(description="How many photos the library had, less those trashed since.")
    advice: list[AdviceJson]


class BurstsJson(_Given):
    bursts: list[list[PhotoJson]] = Field(description="Each with its best shot first.")
    advice: list[AdviceJson]


class TrashJson(_Given):
    trashed: list[Text]
    trashed_bytes: int
    left: list[SkippedJson] = Field(description="Spare copies that could not go after all.")


class MovedFileJson(_Given):
    path: Text
    to: Text | None = Field(description="Null for the trash.")
    companion: bool = Field(description="It goes with a photo that was chosen.")


class MovePlanJson(_Given):
    files: list[MovedFileJson]
    left: list[SkippedJson] = Field(description="Photos that cannot go.")
    staying: list[SkippedJson] = Field(description="Files beside them that do not go with them.")


class MoveJson(_Given):
    files: list[MovedFileJson]
    left: list[SkippedJson]
    unindexed: int = Field(description="Photos that went where the library does not search.")


class AlbumJson(_Given):
    added: int
    present: int = Field(description="They were there already.")
    skipped: list[SkippedJson]


class ZipJson(_Given):
    packed: int
    left: list[SkippedJson]


class BackupJson(_Given):
    bytes: int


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
    path: Text | None = Field(description="That folder, as it is shown.")
    choices: dict[str, bool] = Field(description="What else it was given, such as `videos`.")


class JobJson(JobStateJson):
    result: (
        IndexReportJson
        | ResultsJson
        | ConceptJson
        | SidecarsJson
        | GroupsJson
        | OutliersJson
        | DuplicatesJson
        | BurstsJson
        | TrashJson
        | MovePlanJson
        | MoveJson
        | AlbumJson
        | ZipJson
        | BoxesJson
        | BackupJson
        | None
    ) = Field(description="Once `done`. Its form depends on the `kind`.")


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
    empty: bool = Field(description="It is `away` although it is there.")
    away_inside: list[DirectoryJson] = Field(description="Drives in it that are away.")
    unfinished: bool = Field(description="Its indexing was stopped, or is going on.")
    stalled: bool = Field(description="It is `unfinished`, and no watcher is seeing to that.")
    videos: bool = Field(description="Its clips are indexed too.")
    exclude: list[Text] = Field(description="The patterns that it leaves out.")


class NoticeJson(_Given):
    number: int
    text: Text


class FoldersJson(_Given):
    folders: list[FolderJson]
    indexing: JobStateJson | None = Field(
        description="The index job in progress, or else the last."
    )
    jobs: list[JobStateJson] = Field(description="The recent and waiting index jobs, in order.")
    notices: list[NoticeJson] = Field(description="The latest warnings, until they are dismissed.")
    edition: str = Field(description="Changes whenever any program changes the library.")


class StatusJson(_Given):
    path: Text
    photos: int
    videos: int
    other_formats: dict[str, int] = Field(description="Pictures with no reader, by extension.")
    raw_left: int = Field(description="RAW files that wait for rawpy to be installed.")
    videos_left: int = Field(description="Clips that wait for PyAV to be installed.")
    words: bool = Field(description="Indexing reads every photo for words.")
    ocr: bool = Field(description="Indexing reads the text in every photo.")
    concepts: int
    skipped: list[SkippedJson]
    encoder: Text
    database_bytes: int
    cache_bytes: int
