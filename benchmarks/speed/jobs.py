"""The rows of commands.py's table: what users call, in each of the three ways, and its floor."""

import itertools
import shutil
import sqlite3
from collections.abc import Callable
from contextlib import closing
from typing import NamedTuple

import numpy as np
from lived_in import CONCEPTS
from timing import of_call, of_command

NEW = 24  # Photos that the model has not seen, in four class folders.


class Job(NamedTuple):
    """Each way is given what `before` returns, which is not timed. A floor returns its seconds."""

    name: str
    floor: Callable[[], float]
    command: Callable | None
    python: Callable
    page: Callable | None = None
    before: Callable = lambda: None
    once: bool = False  # It is too slow to repeat.


def jobs_for(folder, library, data, page):
    subjects, photos, out = np.load(folder / "subjects.npy"), folder / "photos", folder / "out"
    turns, concept = itertools.count(), f"{CONCEPTS // 2:02}"
    usual = np.flatnonzero(np.bincount(subjects) >= 12)

    def unsought(count):
        """Photos of a subject of middling size, that no search has had."""
        rows = np.flatnonzero(subjects == usual[(len(usual) // 4 + next(turns)) % len(usual)])
        ids = np.random.default_rng(next(turns)).choice(rows, count, replace=False) + 1
        return [library.photo(id) for id in ids.tolist()]

    def paths(some):
        return [photo.path for photo in some]

    def examples(some):
        return [{"photo": photo.id} for photo in some]

    def emptied():
        if any(each.path == out for each in library.folders()):
            library.remove_folder(out)
        shutil.rmtree(out, ignore_errors=True)
        out.mkdir()

    def unseen():
        emptied()
        for name, kind in enumerate(sorted((data / "objects").iterdir())[:4]):
            (out / f"{name:02}").mkdir()
            for path in sorted(kind.iterdir())[: NEW // 4]:
                ending = str(np.random.default_rng().random()).encode()  # So it is no known file.
                (out / f"{name:02}" / path.name).write_bytes(path.read_bytes() + ending)

    def uncached(*uses):
        for use in uses:
            (library.path / "cache" / f"{use}.blobs").unlink(missing_ok=True)

    def unjudged():
        uncached("scorers")
        library.refresh_concepts()

    def untaught():
        if "new" in [each.name for each in library.concepts()]:
            library.forget_concept("new")
        taught = [example.path for example in library.concept(concept).examples]
        return [library.photo(int(path.stem[4:]) + 1) for path in taught]

    def untagged():
        library.untag(concept)

    def backed_up():
        emptied()
        library.backup(out / "backup")

    def scan():
        with library._database.read():
            pool = library._vectors.snapshot().pool()
            weights = np.ones((pool.snapshot.dimensions, 1), np.float32)
            return min(of_call(lambda: pool.dot(weights)) for _ in range(3))

    def rows():
        with closing(sqlite3.connect(library._database.file)) as connection:
            return of_call(lambda: connection.execute("SELECT * FROM files").fetchall())

    def model():
        encoder = library._models.encoder(library._choice.info)
        picture = np.zeros((encoder.sizing.height, encoder.sizing.width, 3), np.uint8)
        return NEW * min(of_call(lambda: encoder.encode_tokens([picture])) for _ in range(4))

    def find():
        return of_command("find", "-L", photos, "-printf", "%s %T@\n")[0]

    def cp():
        emptied()
        return of_command("cp", library._database.file, out)[0]

    def exiftool():
        emptied()
        matches = paths(library.find(concept=concept))
        return of_command("exiftool", "-XMP-dc:Subject=tag", "-o", f"{out}/%f.xmp", *matches)[0]

    def none():
        return 0.0

    def search(**query):
        return page.post("/search", top=180, questions=9, **query)

    def overview(name):
        return lambda _: page.job(f"/{name}")

    def by_filter(what, flags, **where):
        return Job(
            f"`find`, {what}", rows,
            lambda _: ["find", *flags], lambda _: library.find(**where), lambda _: search(**where),
        )  # fmt: skip

    def plain(name, floor, words, call, route=None, **options):
        ways = words and (lambda _: words), lambda _: call(), route
        return Job(name, floor, *ways, **options)

    def moved_and_back():
        library.move(library.plan_move(library.find(concept=concept), out))
        library.undo()

    new, file = f"{NEW} new photos", out / "file"
    return [
        plain("`status`", none, ["status"], library.status, lambda _: page.get("/status")),
        plain("`folders`", none, ["folders"], library.folders, lambda _: page.get("/folders")),
        plain("`concepts`", none, ["concepts"], library.concepts, lambda _: page.get("/concepts")),
        plain("the timeline", rows, None, library.photo_shapes, lambda _: page.get("/timeline")),
        plain("`index`, nothing new", find, ["index"], library.index, lambda _: page.job("/index")),
        *(
            Job(
                f"`find`, {name}", scan,
                lambda some: ["find", *paths(some)],
                lambda some: library.find(paths(some)),
                lambda some: search(examples=examples(some)),
                lambda count=count: unsought(count),
            )
            for name, count in (("one example", 1), ("five examples", 5))
        ),
        plain(
            "`find --concept`, again", scan, ["find", "--concept", concept],
            lambda: library.find(concept=concept), lambda _: search(concept=concept),
        ),
        plain(
            "`find --text`, reading none", scan, None,
            lambda: library.find(text="dog", read=0), lambda _: search(text="dog", read=0),
        ),
        by_filter("a keyword", ["--keyword", "word 7"], keyword=["word 7"]),
        by_filter("a place", ["--place", "Portugal"], place=["Portugal"]),
        by_filter("a filter that all pass", ["--name", "*"], name=["*"]),
        Job(
            "`teach`", scan,
            lambda some: ["teach", "new", *paths(some)],
            lambda some: library.teach("new", paths(some)),
            lambda some: page.job("/concepts", name="new", examples=examples(some)),
            untaught,
        ),
        plain(f"`tag`, {CONCEPTS} concepts", rows, ["tag"], library.tag,
              before=unjudged, once=True),
        plain("`tag`, again", rows, ["tag"], library.tag),
        plain(
            "`tag --xmp`, one concept", exiftool, ["tag", concept, "--xmp"],
            lambda: library.tag(concept, xmp=True),
            lambda _: page.job(
                "/sidecars/write", preview=page.job("/sidecars/preview", concepts=[concept])["id"]
            ),
            before=untagged, once=True,
        ),
        plain("`tag --untag`", find, ["tag", "--untag"], library.untag,
              before=lambda: library.tag(concept, xmp=True), once=True),
        plain(
            "`find --copy-to`", scan, ["find", "--concept", concept, "--copy-to", out],
            lambda: library.make_album(out, library.find(concept=concept)), before=emptied,
        ),
        plain("`find --move-to`, `undo`", scan, None, moved_and_back, before=emptied, once=True),
        plain(
            "`duplicates`", scan, None, library.duplicates,
            before=lambda: uncached("copies", "candidates"), once=True,
        ),
        plain("`duplicates`, again", scan, ["duplicates"], library.duplicates,
              overview("duplicates"), once=True),
        plain("`groups`", scan, ["groups"], library.groups, overview("groups"), once=True),
        plain(f"`classify`, {new}", model, ["classify", out], lambda: library.classify(out),
              before=unseen, once=True),
        plain(f"`score`, {new}", model, ["score", out], lambda: library.score(out),
              before=unseen, once=True),
        plain(f"`audit`, {new}", model, ["audit", out], lambda: library.audit(out),
              before=unseen, once=True),
        plain(f"`embed`, {new}", model, ["embed", out, "--out", f"{file}.npz"],
              lambda: library.embed(out), before=unseen, once=True),
        plain(f"`index`, {new}", model, ["index", out], lambda: library.index(out),
              lambda _: page.job("/index", folder=str(out)), before=unseen, once=True),
        plain("`backup`", cp, ["backup", file], lambda: library.backup(file),
              before=emptied, once=True),
        plain("`check`", cp, ["check"], library.check, once=True),
        plain("`restore`", cp, None, lambda: library.restore(out / "backup"),
              before=backed_up, once=True),
    ]  # fmt: skip
