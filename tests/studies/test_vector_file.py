"""Classification studies on vectors that were computed elsewhere."""

from pathlib import Path

import numpy as np
import pytest
from fakes import write_photos

from suchlike.errors import InputError
from suchlike.photos.scanning.scan import photo_paths
from suchlike.studies.vector_file import VectorFile
from suchlike.studies.vectors import VectorSource

PHOTOS = [Path(f"/here/set/{label}/{n}.jpg") for label in ("cat", "dög") for n in range(3)]
NAMES = [f"{path.parent.name}/{path.name}" for path in PHOTOS]


def saved(tmp_path, names, vectors=None):
    vectors = np.arange(2.0 * len(names)).reshape(-1, 2) if vectors is None else vectors
    np.savez(tmp_path / "v.npz", paths=names, vectors=vectors)
    return tmp_path / "v.npz"


def test_every_study_gives_from_a_file_what_it_gives_from_the_encoder(
    evaluate, table, fake, photos, tmp_path
):
    write_photos(other := tmp_path / "other", 2, first_seed=50)
    paths = [*photo_paths(other), *photo_paths(tmp_path / "photos")]
    with VectorSource(threads=1) as source:
        file = saved(tmp_path, list(map(str, paths)), source.vectors("fake", paths).values)
    options = "--splits", 1, "--examples", 2, "--background", other, "--vectors", file
    assert evaluate("all", tmp_path / "photos", *options)[0] == 0
    for name in ("accuracy", "auc", "ridge", "normalisation", "background", "correlations"):
        rows = {"fake": [], str(file): []}
        for row in table(f"{name}.csv"):
            rows[row.pop("encoder")].append(row)
        assert rows["fake"] == rows[str(file)] != []


@pytest.mark.parametrize(
    "spelling",
    [
        lambda name: f"/here/set/{name}",
        lambda name: name,
        lambda name: f"./{name}  ",
        lambda name: f"/home/else/copy//{name}".encode(),
        lambda name: "C:\\data\\" + name.replace("/", "\\").replace("ö", "o\u0308"),
    ],
)
def test_paths_may_be_relative_or_from_another_machine(tmp_path, spelling):
    file = VectorFile(saved(tmp_path, [spelling(name) for name in reversed(NAMES[1:])]))
    assert file.rows(PHOTOS) == [None, 4, 3, 2, 1, 0]
    assert file.rows([Path("/here/background/cat/1.jpg")]) == [None]


@pytest.mark.parametrize(
    ("names", "vectors", "message"),
    [
        (["0.jpg", "1.jpg", "2.jpg"], None, "lacks most"),
        ([f"{part}/{name}" for part in ("a", "b") for name in NAMES], None, "both a and b"),
        ([*NAMES, NAMES[0]], None, "two different vectors for cat/0.jpg"),
        (NAMES, np.ones((2, 6)), "one row for each path"),
        (NAMES, np.ones((6, 20_000), np.int8), "16,384 at most"),
        (np.array(NAMES, object), None, "list_of_strings"),
        (range(6), None, "must be text"),
    ],
)
def test_a_file_that_is_wrong_or_ambiguous_is_refused(tmp_path, names, vectors, message):
    with pytest.raises(InputError, match=message):
        VectorFile(saved(tmp_path, names, vectors)).rows(PHOTOS)


def test_other_files_are_refused_and_bad_rows_are_named(tmp_path):
    vectors = np.ones((5, 2))
    vectors[1] = np.nan
    with VectorSource(threads=1) as source:
        found = source.vectors(str(file := saved(tmp_path, NAMES[:5], vectors)), PHOTOS)
    assert "not finite" in str(found.errors[1]) and "no vector" in str(found.errors[5])
    np.savez(file, features=vectors)
    with pytest.raises(InputError, match="no array named `paths`"):
        VectorFile(file)
    file.write_text("a,b")
    with pytest.raises(InputError, match="not a NumPy"):
        VectorFile(file)
