"""The public face of a library. Each call imports what it needs, so that quick jobs start fast."""

import copy
import threading
from collections.abc import Generator, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, Unpack, overload

from suchlike.encoders.loaded import Models
from suchlike.errors import DamagedLibrary, InputError
from suchlike.library.arguments import (
    Examples,
    Found,
    PathLike,
    Paths,
    Pictures,
    as_list,
    check_count,
    checked_path,
    checked_pattern,
)
from suchlike.library.indexing.folders import check_folders
from suchlike.library.indexing.indexer import Indexer
from suchlike.library.presenting import Galleries, Presentable
from suchlike.library.records import (
    AlbumReport,
    Answers,
    CheckReport,
    Classification,
    Concept,
    ConceptExample,
    Embedding,
    Example,
    Expand,
    Folder,
    IndexReport,
    Normalisation,
    OnChange,
    Photo,
    SidecarChange,
    Status,
    Tagged,
    Zoom,
    photo_of,
    version_of,
)
from suchlike.library.search.results import Results
from suchlike.library.selection.selection import EVERYTHING, Selection, Where
from suchlike.library.spaces.choice import EncoderChoice, checked_normalisation
from suchlike.library.spaces.vectors import StoredVectors
from suchlike.library.upkeep import folders
from suchlike.progress import OnProgress, silent
from suchlike.store import autosave
from suchlike.store.database import Database
from suchlike.store.location import library_folder
from suchlike.store.tables import files
from suchlike.store.tables.spaces import concepts_lacking_parts

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from suchlike.actions.moving.reports import MovePlan, MoveReport
    from suchlike.encoders.protocol import Encoder
    from suchlike.library.boxes.boxer import Boxer
    from suchlike.library.concepts.teaching import Teacher
    from suchlike.library.duplicates.checks import Checks
    from suchlike.library.duplicates.distinct import Distinct
    from suchlike.library.duplicates.reports import Duplicates, DuplicateSet, Merge, TrashReport
    from suchlike.library.groups.grouping import Groups
    from suchlike.library.groups.outliers import Outliers
    from suchlike.library.records import Match, Skipped
    from suchlike.library.scoring.fitting import Fitter
    from suchlike.library.scoring.zoom import Zooming
    from suchlike.library.search.suggesting import Suggestion
    from suchlike.library.selection.scope import Scope
    from suchlike.library.sorting.classifying import Sorting
    from suchlike.library.sorting.reports import Audit, Correction, Scores
    from suchlike.library.sorting.verdicts import Scorers
    from suchlike.library.upkeep.concept_repair import ConceptRepair


class Library:
    """Indexed photos and saved concepts, kept in one folder. Threads and processes may share it.

    `path` defaults to $SUCHLIKE_LIBRARY, and then to the user's data directory. `encoder` (a name,
    an ONNX file or an `Encoder`) and `normalisation` are chosen while the library is empty; later
    they may be left out, and otherwise must agree. `threads` caps the cores used.

    `find`, `tag`, `groups` and `duplicates` choose their photos by the same keywords, `where`.
    `within` is the only folder, and is indexed first unless `refresh` is false. The others are
    the filters of docs/filters.md, such as `after`, `stars` and `place`.
    """

    def __init__(
        self,
        path: PathLike | None = None,
        *,
        encoder: "PathLike | Encoder | None" = None,
        normalisation: Normalisation | None = None,
        model_folder: PathLike | None = None,
        device: str = "cpu",
        threads: int | None = None,
    ) -> None:
        check_count("threads", threads)
        weights = None if model_folder is None else checked_path(model_folder)
        self._models = Models(weights, device, threads)
        self._database = Database(library_folder(path))
        self._choice = EncoderChoice(self._database, self._models.custom)
        self._vectors = StoredVectors(self._database, self._choice, self._models.threads)
        self._database.before_unlock = partial(autosave.renew, self._database, self._packed)
        try:
            if encoder is not None or normalisation is not None:
                info = None if encoder is None else self._models.describe(encoder)
                with suppress(DamagedLibrary):  # Each call says so, but for `check` and `restore`.
                    self._choice.choose(info, normalisation)
        except BaseException:
            self._database.close()
            raise

    @property
    def path(self) -> Path:
        return self._database.folder

    def close(self) -> None:
        self._models.close()
        self._vectors.forget()
        self._database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Library({str(self.path)!r})"

    def index(
        self,
        *folders: Paths,
        exclude: Sequence[str] | None = None,
        videos: bool | None = None,
        words: bool | None = None,
        ocr: bool | None = None,
        ray: str | None = None,
        progress: OnProgress = silent,
        on_change: OnChange | None = None,
    ) -> IndexReport:
        """Add or refresh folders; with none, refresh all. `exclude` replaces their patterns.

        `videos` says whether their clips are indexed too, from now on.
        `words` says whether photos are read for search by words, now and from now on.
        `ocr` says the same of the text in them, which the filter `says` finds.
        `on_change` is given a `PhotoChange` for each photo that came, changed, moved or went, as
        soon as a search would see that.
        """
        paths = [path for given in folders for path in _paths(given)]
        patterns = None if exclude is None else list(map(checked_pattern, as_list(exclude)))
        report = self._indexer().index(
            paths, patterns, ray, progress, on_change, videos, words, ocr
        )
        with self._database.read() as connection:
            lacking = self._choice.info.parts and concepts_lacking_parts(connection)
        if lacking:
            self._teacher().complete_saved()
        return report

    def watch(
        self,
        *folders: Paths,
        xmp: bool = False,
        short_names: bool = False,
        poll: bool = False,
        refresh: bool = True,
        stop: threading.Event | None = None,
        progress: OnProgress = silent,
    ) -> Generator[IndexReport, None, None]:
        """Keep all folders up to date, these added, for as long as the result is iterated.

        The first report is of a refresh, or empty without `refresh`. Each later one is of a change,
        and names only what was newly left out. `xmp` tags the new photos in sidecars. `poll` does
        without the system's events. It ends soon after `stop` is set.
        """
        from suchlike.library.watching.tagging import NewPhotoTagger
        from suchlike.library.watching.watcher import watch

        if short_names and not xmp:
            raise InputError("`short_names` needs xmp=True.")
        paths = [path for given in folders for path in _paths(given)]
        tagger = None
        if xmp:
            from suchlike.actions.sidecars.tags import check_concepts_exist

            check_concepts_exist(self._database)
            tagger = NewPhotoTagger(self._database, partial(self._tag_files, short_names))
        stop = stop or threading.Event()
        return watch(
            self._database,
            self._indexer(),
            self._models,
            paths,
            tagger,
            stop,
            progress,
            refresh=refresh,
            poll=poll,
        )

    @property
    def revision(self) -> int:
        """A number that changes whenever any process changes the library. It is cheap to ask."""
        return int(self._database.settings()["generation"])

    def folders(self) -> list[Folder]:
        return folders.list_folders(self._database)

    def remove_folder(self, path: PathLike) -> None:
        """Forget a folder and its photos' vectors. Files and concepts are not touched."""
        folders.remove(self._database, checked_path(path))

    def relocate_folder(self, old: PathLike, new: PathLike) -> None:
        """Say that a folder, or the drive that holds folders, is now somewhere else."""
        folders.relocate(self._database, checked_path(old), checked_path(new))

    def status(self) -> Status:
        from suchlike.library.upkeep.status import status

        return status(self._database, self._choice, self._models.device)

    def words_download(self) -> int:
        """The bytes that the next use of words would download: 0 once the model is here."""
        from suchlike.encoders.catalogue import words_download

        return words_download(model_folder=self._models.folder, device=self._models.device)

    def reading_in_background(self) -> AbstractContextManager[None]:
        """Inside this block, as during `watch`, the photos that words left unread are read."""
        from suchlike.library.watching.reading import reading_in_background

        return reading_in_background(self._database, self._models)

    def photos(self, *, offset: int = 0, limit: int | None = None) -> list[Photo]:
        """The indexed photos, newest first."""
        check_count("offset", offset, 0)
        check_count("limit", limit, 0)
        with self._database.read() as connection:
            return list(map(photo_of, files.newest_photos(connection, offset, limit)))

    def photo(self, id: int) -> Photo:
        check_count("id", id, 0, needed=True)
        with self._database.read() as connection:
            if row := files.photo_by_id(connection, id):
                return photo_of(row)
        raise InputError(f"There is no photo with the id {id} in the library.")

    def photo_shapes(self, *, contents: bool = False) -> "NDArray[np.int64]":
        """A row of id, width, height and seconds since 1970 for each photo, newest first.

        `contents` adds its `Photo.version`, and a clip's length in milliseconds or else -1.
        """
        import numpy as np

        with self._database.read() as connection:
            rows = (
                (id, width, height, taken, version_of(digest), length)
                for id, width, height, taken, digest, length in files.newest_shapes(connection)
            )
            shapes: NDArray[np.int64] = np.fromiter(rows, np.dtype((np.int64, 6)))
        return shapes if contents else shapes[:, :4]

    def suggestions(self, typed: str = "", *, limit: int = 8) -> "list[Suggestion]":
        """Up to `limit` each of the library's keywords, people, cameras and places.

        They hold the text that was `typed`, and the commonest come first. No photo is read.
        """
        from suchlike.library.search.suggesting import suggestions

        check_count("limit", limit, needed=True)
        return suggestions(self._database, typed, limit)

    def example_problems(
        self, examples: Examples, *, negatives: Examples = (), zoom: bool = False
    ) -> list[str | None]:
        """For each example and then each negative, why `find` would refuse it, or None."""
        from suchlike.library.search.vetting import problems

        return problems(
            self._database, self._models, self._choice.info, examples, negatives, zoom=zoom
        )

    def find(
        self,
        examples: Examples = (),
        *,
        text: str | None = None,
        concept: str | Sequence[str] | None = None,
        any: bool = False,
        without: str | Sequence[str] = (),
        without_text: str | Sequence[str] = (),
        read: int | None = None,
        negatives: Examples = (),
        top: int | None = None,
        all: bool = False,
        expand: Expand = "auto",
        neighbours: int | None = None,
        ridge: float | None = None,
        square: bool = False,
        strictness: float | None = None,
        distinct: bool = False,
        zoom: Zoom | None = None,
        boxes: bool = False,
        questions: int = 0,
        progress: OnProgress = silent,
        **where: Unpack[Where],
    ) -> Results:
        """The photos like these examples, or this `text`, or a saved concept, best first.

        Those above the cut-off are listed, unless `top` or `all` is given. Of several concepts,
        a photo must have all, or with `any` one, and none of those `without`. `text` and the
        examples describe one thing, which counts as one more concept. Filters alone list the
        photos that pass them, newest first. No more than `read` photos are read for words.

        `boxes` finds every instance in the photos listed, and lets that settle the doubtful ones.
        """
        from suchlike.library.search.expansion import Expansion
        from suchlike.library.search.filtering import annotated, filtered
        from suchlike.library.search.finding import Search
        from suchlike.library.search.listing import Listing
        from suchlike.library.search.query import Query, sought_by

        query = Query(
            examples=examples,
            negatives=negatives,
            text=text,
            concepts=() if concept is None else as_list(concept),
            any=any,
            without=as_list(without),
            without_text=as_list(without_text),
            strictness=strictness,
            zoom=zoom,
            square=square,
            expansion=Expansion.of(expand, neighbours, ridge),
            boxes=boxes,
        )
        check_count("read", read, 0)
        selection = Selection.of(where)
        listing = Listing(
            top, all, questions, partial(self._distinct, progress) if distinct else None, boxes
        )
        check_folders(self._database, [selection.within] if selection.within else [], None)
        if query.is_empty and selection.is_filtered and not boxes:
            found = filtered(
                self._database, self._vectors, self._indexer(), selection, listing, progress
            )
            return annotated(self._database, found, selection)
        sought = sought_by(query, self._database, self._choice, self._models, progress)
        zooming = self._zooming()
        search = Search(self._database, self._vectors, self._indexer(), self._fitter(), zooming)
        found = search.find(sought, selection, listing, progress, read)
        if boxes:
            from suchlike.library.search.boxing import with_boxes

            found = with_boxes(found, sought, listing, self._boxer(zooming), progress)
        return annotated(self._database, found, selection)

    def export_boxes(
        self,
        results: "Iterable[Match] | Iterable[Tagged]",
        *,
        coco: PathLike | None = None,
        yolo: PathLike | None = None,
        geojson: PathLike | None = None,
        progress: OnProgress = silent,
    ) -> "list[Skipped]":
        """Write the boxes of `find` or `tag`. Returns the photos that had to be left out."""
        from suchlike.actions.boxes.exporting import Exports

        places = (None if path is None else checked_path(path) for path in (coco, yolo, geojson))
        return Exports(*places).write(results, self.path, self._models.decoders(), progress)

    def boxes_download(self) -> int:
        """The bytes that the next use of boxes would download: 0 once the model is here."""
        from suchlike.encoders.catalogue import boxes_download

        return boxes_download(model_folder=self._models.folder, device=self._models.device)

    @overload
    def groups(
        self, *, outliers: Literal[False] = ..., progress: OnProgress = ..., **where: Unpack[Where]
    ) -> "Groups": ...

    @overload
    def groups(
        self,
        *,
        outliers: Literal[True],
        top: int | None = ...,
        progress: OnProgress = ...,
        **where: Unpack[Where],
    ) -> "Outliers": ...

    def groups(
        self,
        *,
        outliers: bool = False,
        top: int | None = None,
        progress: OnProgress = silent,
        **where: Unpack[Where],
    ) -> "Groups | Outliers":
        """What one folder, or the library, holds: named groups of like photos, the largest first.

        With `outliers`, the photos that are like no others instead, or the `top` strangest.
        """
        from suchlike.library.groups.grouping import groups
        from suchlike.library.groups.outliers import strangest

        among = self._database, self._vectors, self._indexer(), Selection.of(where)
        if outliers:
            return strangest(*among, top, progress)
        if top is not None:
            raise InputError("`top` needs `outliers=True`.")
        return groups(*among, progress)

    def duplicates(
        self,
        *,
        against: PathLike | None = None,
        similar: bool = False,
        loose: bool = False,
        progress: OnProgress = silent,
        **where: Unpack[Where],
    ) -> "Duplicates":
        """The sets of copies of one picture, or with `similar` the bursts, sharpest first.

        `loose` adds copies that are grey, tilted, letterboxed or stretched. They are never spare.
        `against` is indexed too, as `within` is. Only photos that are also there are then listed,
        and no file there is spare.
        """
        from suchlike.library.duplicates.finding import duplicates

        there = None if against is None else checked_path(against)
        return duplicates(
            self._database,
            self._vectors,
            self._indexer(),
            self._checks(),
            Selection.of(where),
            there,
            similar=similar,
            loose=loose,
            progress=progress,
        )

    def change_keeper(self, copies: "DuplicateSet", keep: PathLike) -> "DuplicateSet":
        """The same set with another of its files as the keeper. To save that, call `keep`."""
        from suchlike.library.duplicates.dependants import Dependants
        from suchlike.library.duplicates.holds import Holds

        dependants = Dependants(self._database, (copy.row.content_id for copy in copies.copies))
        return Holds(self._checks(), dependants).with_keeper(copies, checked_path(keep))

    def keep(self, path: PathLike, *, undo: bool = False) -> None:
        """Remember that this file is the one to keep among its copies, wherever it moves."""
        from suchlike.library.duplicates.choosing import keep

        keep(self._database, self._models.decoders(bulk=False), checked_path(path), undo=undo)

    def ignore(self, one: PathLike, other: PathLike, *, undo: bool = False) -> None:
        """Remember that two photos are not copies, wherever they move."""
        from suchlike.library.duplicates.choosing import ignore

        decoders = self._models.decoders(bulk=False)
        ignore(self._database, decoders, checked_path(one), checked_path(other), undo=undo)

    def merge(
        self, sets: "DuplicateSet | Iterable[DuplicateSet]", *, dry_run: bool = False
    ) -> "list[Merge]":
        """Write what only held copies say into their keepers' sidecars, unless it conflicts.

        The next `duplicates` finds those copies spare, if nothing else holds them.
        """
        from suchlike.actions.sidecars.merging import merge

        return merge(self._checks(), as_list(sets), dry_run=dry_run)

    def trash(
        self, sets: "DuplicateSet | Iterable[DuplicateSet]", *, progress: OnProgress = silent
    ) -> "TrashReport":
        """Move these sets' spare copies to the system's trash, without asking.

        A copy is left if it or its keeper has changed or gone since the set was made.
        """
        from suchlike.actions.trash.copies import trash

        return trash(self._database, self._checks(), as_list(sets), progress)

    def teach(
        self,
        name: str,
        examples: Examples = (),
        *,
        text: str | Literal[False] | None = None,
        negatives: Examples = (),
        remove: "Examples | int | Iterable[PathLike | Example | int]" = (),
        strictness: float | None = None,
        zoom: Zoom | None = None,
        existing: bool = False,
        progress: OnProgress = silent,
    ) -> Concept:
        """Save a concept, or change one. `remove` takes examples or their ids.

        `text` gives it words, in place of any that it had, and False takes them away.
        With `existing`, a concept that has been renamed or forgotten is not made anew.
        """
        self._teacher().teach(
            [(name, examples, negatives)],
            as_list(remove),
            strictness,
            zoom,
            progress,
            text=text,
            existing=existing,
        )
        return self.concept(name)

    def teach_from(
        self,
        folder: PathLike,
        *,
        strictness: float | None = None,
        zoom: Zoom | None = None,
        progress: OnProgress = silent,
    ) -> list[Concept]:
        """Teach a concept from each subfolder, named after it. Its negatives stay negatives.

        The subfolder `_none` is for pictures that are none of the things. A YOLO folder or a COCO
        file gives a concept for each class, with its boxes as the examples.
        """
        from suchlike.library.boxes.data_sets import boxed_examples, is_data_set
        from suchlike.library.concepts.saved import described
        from suchlike.library.concepts.teaching import examples_by_subfolder

        additions: list[tuple[str, Examples, Examples]]
        if is_data_set(path := checked_path(folder)):
            boxed = boxed_examples(path, self._models.decoders(bulk=False))
            additions, none = [(name, some, ()) for name, some in boxed.items()], list[Example]()
        else:
            additions, none = examples_by_subfolder(path)
        self._teacher().teach(
            additions, (), strictness, zoom, progress, none=none, keep_negatives=True
        )
        return described(self._database, [name for name, *_ in additions])

    def teach_none(
        self,
        examples: Examples = (),
        *,
        remove: "Examples | int | Iterable[PathLike | Example | int]" = (),
        progress: OnProgress = silent,
    ) -> list[ConceptExample]:
        """Save pictures that are none of the things, for all concepts. Returns all there are."""
        self._teacher().teach([], as_list(remove), None, None, progress, none=examples)
        return self.none_examples()

    def none_examples(self) -> list[ConceptExample]:
        from suchlike.library.concepts.saved import none_examples

        return none_examples(self._database)

    def concepts(self) -> list[Concept]:
        from suchlike.library.concepts.saved import described

        return described(self._database, ())

    def concept(self, name: str) -> Concept:
        from suchlike.library.concepts.saved import described

        return described(self._database, [name])[0]

    def rename_concept(self, old: str, new: str) -> None:
        from suchlike.library.concepts.renaming import rename

        rename(self._database, old, new)

    def forget_concept(self, name: str) -> None:
        from suchlike.library.concepts.renaming import forget

        forget(self._database, name)

    def refresh_concepts(self, *names: str, progress: OnProgress = silent) -> list[Concept]:
        """Fix the weights and cut-offs of these concepts, or of all, against today's library."""
        from suchlike.library.concepts.saved import described

        self._teacher().refresh(names, progress)
        return described(self._database, names)

    def export_concept(self, name: str, path: PathLike, *, pixels: bool = True) -> None:
        """Without `pixels` the file shows no picture, and serves only the same encoder."""
        from suchlike.library.concepts.concept_file import export_concept

        export_concept(
            self._database, self._choice, self._zooming(), name, checked_path(path), pixels=pixels
        )

    def export_concepts(self, folder: PathLike, *, pixels: bool = True) -> list[Path]:
        """Write every concept into a folder, and return the files."""
        from suchlike.library.concepts.concept_file import export_concepts

        return export_concepts(
            self._database, self._choice, self._zooming(), checked_path(folder), pixels=pixels
        )

    def import_concept(
        self,
        path: PathLike,
        *,
        name: str | None = None,
        replace: bool = False,
        progress: OnProgress = silent,
    ) -> Concept:
        from suchlike.library.concepts.concept_file import import_concept

        file = checked_path(path)
        return self.concept(
            import_concept(
                self._database,
                self._choice,
                self._teacher(),
                file,
                name,
                overwrite=replace,
                progress=progress,
            )
        )

    def classify(
        self,
        paths: Pictures,
        *,
        concepts: Sequence[str] = (),
        always: bool = False,
        strictness: float | None = None,
        zoom: Zoom | None = None,
        aligned: bool = False,
        videos: bool | None = None,
        progress: OnProgress = silent,
    ) -> Answers[Classification]:
        """Name each photo's concept, or None. With `always`, the best even below its cut-off.

        `aligned` gives exactly one row for each input, with a `problem` if it cannot be judged.
        `videos` takes in a folder's clips. That is the default in a library that indexes clips.
        """
        from suchlike.library.sorting.classifying import classify

        sorting = self._sorting(as_list(concepts), zoom, strictness)
        return classify(
            self._database, self._models, sorting, paths, always, aligned, videos, progress
        )

    def score(
        self,
        folder: PathLike,
        *,
        concepts: Sequence[str] = (),
        strictness: float | None = None,
        zoom: Zoom | None = None,
        progress: OnProgress = silent,
    ) -> "Scores":
        """How well `classify` sorts the photos in these class folders, examples aside."""
        from suchlike.library.sorting.measuring import score

        sorting = self._sorting(as_list(concepts), zoom, strictness)
        return score(sorting, checked_path(folder), progress)

    def correct(
        self,
        source: PathLike | Mapping[Any, str | None],
        *,
        new: bool = False,
        dry_run: bool = False,
        progress: OnProgress = silent,
    ) -> "Answers[Correction]":
        """Learn from the moves in class folders, the edits in a table, or concepts by path.

        A name in a table or a mapping may start a concept only with `new`.
        """
        from suchlike.library.sorting.corrections import correct

        return correct(
            self._database,
            self._teacher(),
            self._sorting,
            source,
            new=new,
            dry_run=dry_run,
            progress=progress,
        )

    def tag(
        self,
        *names: str,
        zoom: Zoom | None = None,
        boxes: bool = False,
        xmp: bool = False,
        short_names: bool = False,
        save_negatives: bool = False,
        write_again: bool = False,
        dry_run: bool = False,
        progress: OnProgress = silent,
        **where: Unpack[Where],
    ) -> Answers[Tagged]:
        """Each photo, with every concept that it matches: of those named, or of all.

        `xmp` writes the tags to sidecars, and lists the changes in the result's `sidecars`. With
        `dry_run` they are only listed. After an interrupted zoom there are none.

        A tag that the user took out of a sidecar is listed in `taken_out`, and not written again
        without `write_again`. `save_negatives` first saves those photos as the concept's negatives.
        """
        from suchlike.actions.sidecars import tags

        if (short_names or dry_run or save_negatives or write_again) and not xmp:
            raise InputError("The options for sidecars, such as `dry_run`, need xmp=True.")
        if save_negatives and (dry_run or write_again):
            raise InputError("`save_negatives` goes with neither `dry_run` nor `write_again`.")
        if xmp and not names:
            tags.check_concepts_exist(self._database)
        selection = Selection.of(where)
        tagged = partial(self._tagged, names, zoom, boxes=boxes)
        answers = tagged(selection, progress)
        if save_negatives and not answers.partial:
            again = partial(tagged, replace(selection, refresh=False), progress)
            answers = tags.learn(self._database, self._teacher(), answers, names, again, progress)
        if xmp and not answers.partial:
            tags.tag(
                self._database,
                answers,
                names,
                lambda name, ids: self._tagged([name], zoom, EVERYTHING, progress, ids, boxes),
                short_names=short_names,
                write_again=write_again,
                dry_run=dry_run,
                progress=progress,
            )
        return answers

    def untag(
        self,
        *names: str,
        within: PathLike | None = None,
        dry_run: bool = False,
        progress: OnProgress = silent,
    ) -> Answers[SidecarChange]:
        """Take our tags, or those named, out of the sidecars in one folder, or in all."""
        from suchlike.actions.sidecars.tags import untag

        folder = None if within is None else checked_path(within)
        return untag(self._database, names, folder, dry_run=dry_run, progress=progress)

    def write_sidecars(
        self, changes: Iterable[SidecarChange], *, progress: OnProgress = silent
    ) -> list[SidecarChange]:
        """Make the changes that a dry run listed, or some of them, whatever was taught since."""
        from suchlike.actions.sidecars.tags import write

        return write(self._database, changes, progress)

    def audit(self, folder: PathLike, *, progress: OnProgress = silent) -> "Audit":
        """The labels that look wrong in class folders. It needs no concept, and changes nothing."""
        from suchlike.library.sorting.auditing import audit

        return audit(
            self._database, self._models, self._choice.info, checked_path(folder), progress
        )

    def make_album(
        self,
        folder: PathLike,
        photos: Iterable[PathLike | Found],
        *,
        link: bool = False,
        sync: bool = False,
        share: bool = False,
        progress: OnProgress = silent,
    ) -> AlbumReport:
        """Put copies of `photos` into `folder`, or symbolic links. Nothing is overwritten.

        `sync` removes what earlier calls put there and is not among `photos`. Given the results of
        a search as they are, it keeps the photos that the search could not judge.
        `share` makes copies that tell no place, camera or name.
        """
        from suchlike.actions.albums.making import make_album

        paths = list(map(checked_path, as_list(photos)))
        return make_album(
            self._database,
            checked_path(folder),
            paths,
            photos,
            link=link,
            sync=sync,
            share=share,
            progress=progress,
        )

    def make_class_folders(
        self,
        folder: PathLike,
        answers: Iterable[Classification] | Mapping[Path, str | None],
        *,
        link: bool = False,
        sync: bool = False,
        share: bool = False,
        with_none: bool = False,
        progress: OnProgress = silent,
    ) -> AlbumReport:
        """Put each photo into a subfolder named after its concept, as a copy or a symbolic link.

        `with_none` adds a subfolder for the photos that have none. `sync` takes a photo out of
        the subfolder where an earlier call put it, if it now belongs elsewhere.
        """
        from suchlike.actions.albums.making import make_class_folders

        return make_class_folders(
            self._database,
            checked_path(folder),
            answers,
            link=link,
            sync=sync,
            share=share,
            with_none=with_none,
            progress=progress,
        )

    def plan_move(self, photos: Iterable[PathLike | Found], folder: PathLike) -> "MovePlan":
        """What moving these photos would take along and leave. `move` carries it out."""
        from suchlike.actions.moving.moving import plan_move

        paths = list(map(checked_path, as_list(photos)))
        return plan_move(self._database, paths, checked_path(folder))

    def plan_trash(self, photos: Iterable[PathLike | Found]) -> "MovePlan":
        """The same, for the system's trash."""
        from suchlike.actions.moving.moving import plan_move

        return plan_move(self._database, list(map(checked_path, as_list(photos))), None)

    def move(self, plan: "MovePlan", *, progress: OnProgress = silent) -> "MoveReport":
        """Carry out a plan, without asking. A photo whose files have changed since is left."""
        from suchlike.actions.moving.moving import move

        return move(self._database, plan, progress)

    def undo(self, *, progress: OnProgress = silent) -> "MoveReport":
        """Put back the last move that has not been undone. Nothing is overwritten."""
        from suchlike.actions.moving.undoing import undo

        return undo(self._database, progress)

    def embed(
        self,
        paths: Pictures,
        *,
        aligned: bool = False,
        videos: bool = False,
        progress: OnProgress = silent,
    ) -> Embedding:
        """Vectors of unit length, from the library where it has them. Nothing is added to it.

        `aligned` gives exactly one row for each input, of NaN for one that cannot be read.
        `videos` takes in a folder's clips, each as its middle frame.
        """
        from suchlike.library.examples.batches import embed

        return embed(
            self._database,
            self._models,
            self._choice.info,
            paths,
            progress,
            aligned=aligned,
            videos=videos,
        )

    def change_encoder(
        self,
        encoder: "PathLike | Encoder | None" = None,
        *,
        normalisation: Normalisation | None = None,
        progress: OnProgress = silent,
    ) -> None:
        """Encode the photos and the concepts again. If it is stopped, another call resumes it."""
        from suchlike.library.upkeep.encoder_change import move

        info = self._choice.info if encoder is None else self._models.describe(encoder)
        chosen = checked_normalisation(normalisation or self._choice.normalisation)
        move(
            self._database,
            self._choice,
            self._vectors,
            self._indexer(),
            self._teacher(),
            info,
            chosen,
            progress,
        )

    def backup(self, path: PathLike, *, progress: OnProgress = silent) -> None:
        """Write the whole library to one file. Other commands may run meanwhile."""
        from suchlike.library.upkeep.backups import back_up

        back_up(self._database, checked_path(path), progress)

    def restore(self, path: PathLike, *, progress: OnProgress = silent) -> Path | None:
        """Check a backup, and make the library that. Returns where what it replaced is kept."""
        from suchlike.library.upkeep.recovery import restore

        kept = restore(self._database, checked_path(path), progress)
        self._choice.forget()
        return kept

    def check(self, *, repair: bool = False, progress: OnProgress = silent) -> CheckReport:
        """Read everything. `repair` saves what can be read, and encodes again what was lost."""
        from suchlike.library.upkeep.recovery import check

        return check(
            self._database,
            self._indexer(),
            self._vectors,
            self._repair_of,
            repair=repair,
            progress=progress,
        )

    def set_zoom_cache_limit(self, limit_bytes: int) -> None:
        from suchlike.store.caches.blobs import ZOOM, BlobCache

        check_count("limit_bytes", limit_bytes, 0, needed=True)
        self._database.set(zoom_cache_limit=min(int(limit_bytes), 2**62))
        BlobCache(self._database.cache, ZOOM, limit_bytes).trim()

    # The rest gives each job the things that it uses.

    def _indexer(self) -> Indexer:
        return Indexer(self._database, self._choice, self._models)

    def _fitter(self) -> "Fitter":
        from suchlike.library.scoring.fitting import Fitter

        return Fitter(self._database, self._choice, self._vectors, self._models)

    def _zooming(self) -> "Zooming":
        from suchlike.library.scoring.zoom import Zooming

        return Zooming(self._database, self._choice, self._models)

    def _boxer(self, zooming: "Zooming") -> "Boxer":
        from suchlike.library.boxes.boxer import Boxer

        return Boxer(self._database, self._models, zooming)

    def _teacher(self) -> "Teacher":
        from suchlike.library.concepts.teaching import Teacher

        return Teacher(self._database, self._choice, self._models, self._fitter(), self._zooming())

    def _scorers(self, names: Sequence[str], zoom: Zoom | None) -> "Scorers":
        from suchlike.library.sorting.verdicts import Scorers

        scorers = Scorers(
            self._database, self._choice, self._fitter(), self._zooming(), names, zoom
        )
        self._models.check_device(scorers.info)
        return scorers

    def _sorting(
        self, names: Sequence[str] = (), zoom: Zoom | None = None, strictness: float | None = None
    ) -> "Sorting":
        from suchlike.library.sorting.classifying import Sorting

        return Sorting(self._database, self._models, self._scorers(names, zoom), strictness)

    def _tagged(
        self,
        names: Sequence[str],
        zoom: Zoom | None,
        selection: Selection,
        progress: OnProgress,
        only: Sequence[int] | None = None,
        boxes: bool = False,
    ) -> Answers[Tagged]:
        from suchlike.library.sorting.tagging import tag

        scorers = self._scorers(names, zoom)
        indexer, boxer = self._indexer(), self._boxer(self._zooming()) if boxes else None
        return tag(
            self._database, self._vectors, indexer, scorers, selection, progress, only, boxer
        )

    def _tag_files(
        self, short_names: bool, ids: Sequence[int], progress: OnProgress
    ) -> Answers[Tagged]:
        from suchlike.actions.sidecars import tags

        def judge(name: str, some: Sequence[int]) -> Answers[Tagged]:
            return self._tagged([name], None, EVERYTHING, progress, some)

        answers = self._tagged((), None, EVERYTHING, progress, ids)
        if not answers.partial:
            tags.tag(self._database, answers, (), judge, short_names=short_names, progress=progress)
        return answers

    def _checks(self) -> "Checks":
        from suchlike.library.duplicates.checks import Checks
        from suchlike.library.indexing.metadata import metadata_of

        decoders = self._models.decoders()
        return Checks(
            decoders, self._database.cache, partial(metadata_of, self._database, decoders)
        )

    def _distinct(self, progress: OnProgress, scope: "Scope") -> "Distinct":
        from suchlike.library.duplicates.distinct import Distinct

        return Distinct(self._database, self._vectors, self._checks(), scope, progress)

    def _packed(self, name: str) -> bytes:
        from suchlike.library.concepts.concept_file import packed

        return packed(self._database, self._choice, name, pixels=True, own=True)

    def _repair_of(self, database: Database) -> "ConceptRepair":
        from suchlike.library.upkeep.concept_repair import ConceptRepair

        library = self
        if database is not self._database:  # The one that will replace it.
            library = copy.copy(self)
            library._database, library._choice = database, self._choice.over(database)
            library._vectors = StoredVectors(database, library._choice, self._models.threads)
        return ConceptRepair(database, library._choice, self._models, library._teacher())


def _galleries() -> Galleries:
    from suchlike.actions.galleries import showing

    return showing


Presentable._galleries = _galleries


def _paths(given: Paths) -> list[Path]:
    return [checked_path(path) for path in as_list(given)]
