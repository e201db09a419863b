import numpy as np
import pytest
from fakes import picture
from PIL import Image

from suchlike.errors import InputError
from suchlike.photos.geometry import Box
from suchlike.photos.scanning.scan import photo_paths
from suchlike.studies.decorrelation.oxford import LandmarkQuery, read_queries
from suchlike.studies.decorrelation.retrieval import judge
from suchlike.studies.metrics import average_precision
from suchlike.studies.vectors import VectorSource


@pytest.fixture
def city(tmp_path):
    """Photos in nested folders, as in Paris6k, with a query named as in Oxford5k."""
    folder = tmp_path / "city"
    for colour in ("red", "green", "blue"):
        (folder / "paris" / colour).mkdir(parents=True)
        for n in range(6):
            picture(colour, n).save(folder / "paris" / colour / f"{colour}_{n}.jpg")
    (folder / "gt").mkdir()
    for colour, prefix in (("red", "oxc1_"), ("blue", "")):
        for part, text in {
            "query": f"{prefix}{colour}_0 4.400000 6.6 80.0 200\n",
            "good": f"{colour}_0\n{colour}_1\n{colour}_2\n",
            "ok": f"{colour}_3\n",
            "junk": f"{colour}_4\n{colour}_5\n",
        }.items():
            (folder / "gt" / f"{colour}_1_{part}.txt").write_text(text)
    return folder


def queries(city):
    return read_queries(city, photo_paths(city))


def test_the_layout_is_read(city):
    blue, red = queries(city)
    assert (red.name, red.photo, red.box) == ("red_1", 12, Box(4, 7, 76, 193))
    assert (blue.positives, blue.junk) == ({0, 1, 2, 3}, {4, 5})


@pytest.mark.parametrize(
    "line",
    [
        "\ufeffred_0.jpg\t4.4\t6.6\t80\t2e2\r\n\r\n",
        "red_0,4.4,6.6,80,200",
        '"red_0";"4.4";"6.6";"80";"200"',
    ],
)
def test_a_query_saved_another_way_reads_the_same(city, line):
    before = queries(city)
    (city / "gt/red_1_query.txt").write_bytes(line.encode())
    assert queries(city) == before


def test_junk_is_neither_right_nor_wrong():
    query = LandmarkQuery("q", None, 0, None, frozenset({5, 7}), frozenset({1, 2}))
    ranked, right = judge(np.array([1, 5, 3, 2, 7, 0]), query)
    assert ranked.tolist() == [5, 3, 7, 0]
    assert average_precision(right) == pytest.approx((1 + (1 / 2 + 2 / 3) / 2) / 2)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("gt/red_1_query.txt", "", "must hold one line"),
        ("gt/red_1_query.txt", "red_0 1 2 3", "must hold one line"),
        ("gt/red_1_query.txt", "red_0 1,5 2,5 30,5 40,5", "must hold one line"),
        ("gt/red_1_query.txt", "red_0 1 2 3 1e999", "must hold one line"),
        ("gt/red_1_query.txt", "red_0 50 50 20 20", "the box is empty"),
        ("gt/red_1_ok.txt", None, "Cannot read .*red_1_ok.txt"),
        ("paris/red_3.jpg", "", "which could be"),
        ("paris/red_1_query.txt", "", "are one query"),
    ],
)
def test_bad_ground_truth_is_named(city, name, text, message):
    (city / name).unlink() if text is None else (city / name).write_text(text)
    with pytest.raises(InputError, match=message):
        queries(city)


def test_every_method_is_measured_and_drawn(city, evaluate, table, fake, tmp_path):
    (city / "paris/blue/blue_2.jpg").write_bytes(b"\xff\xd8 cut short")
    (city / "paris/red/red_3.jpg").unlink()
    status, shown, errors = evaluate("retrieval", city, "--neighbours", "2,50")
    assert status == 0
    assert f"Skipped {city / 'paris/blue/blue_2.jpg'}" in errors
    assert "red_1_ok.txt, line 1: no photo is named red_3" in errors
    assert "2 queries, 16 photos" in shown
    assert len(fake.seen) == 16 + 2
    found = {(row["method"], row["K"]): float(row["mAP"]) for row in table("retrieval.csv")}
    swept = ["average", "svm", "lda, no ridge", "lda, our ridge", "graph"]
    assert {(method, k) for method in swept for k in ("2", "50")} < found.keys()
    assert found["auto", ""] > 70
    assert len(table("retrieval-queries.csv")) == 2 * len(found)
    assert Image.open(tmp_path / "out/retrieval.png").format == "PNG"
    assert Image.open(tmp_path / "out/retrieval-sheets/red_1.jpg").format == "JPEG"


def test_the_unexpanded_ranking_is_by_distance_from_the_box(city, evaluate, table):
    evaluate("retrieval", city, "--neighbours", 1, "--no-sheets")
    paths = [path for path in photo_paths(city) if path.stem not in ("red_4", "red_5")]
    with VectorSource(threads=1) as source:
        photos = source.vectors("fake", paths).values
        [query] = source.vectors("fake", [city / "paris/red/red_0.jpg"], [Box(4, 7, 76, 65)]).values
    order = np.argsort(-photos @ query / np.linalg.norm(photos, axis=1))
    expected = average_precision([paths[row].stem.startswith("red") for row in order])
    found = {(row["query"], row["method"]): row["AP"] for row in table("retrieval-queries.csv")}
    assert float(found["red_1", "none"]) == pytest.approx(100 * expected, abs=0.01)


def test_square_boxes_and_distractors(city, evaluate, fake, photos):
    (city / "gt/red_1_query.txt").write_text("red_0 30 10 50 60")
    (city / "paris/blue/blue_0.jpg").write_bytes(b"")
    options = ["--neighbours", 1, "--no-sheets", "--distractors", photos["pink"][0].parent]
    _, shown, errors = evaluate("retrieval", city, "--square", *options)
    assert "1 query, 25 photos" in shown
    assert "Skipped the query blue_1" in errors
    assert fake.seen[-1] == (56, 56, 3)


def test_bad_folders_get_plain_messages(city, evaluate):
    assert "--groundtruth" in evaluate("retrieval", city / "paris")[2]
    assert "holds no photos" in evaluate("retrieval", city / "gt")[2]
    (city / "gt/red_1_query.txt").write_text("red_0 500 500 600 600")
    status, _, errors = evaluate("retrieval", city / "paris", "--groundtruth", city / "gt")
    assert status == 1
    assert "red_1_query.txt: the box 500,500,100,100 lies outside the photo" in errors


def test_another_background_changes_only_its_own_rows(city, evaluate, table, photos, tmp_path):
    def measured(background):
        evaluate("retrieval", city, "--neighbours", 2, "--no-sheets", "--background", background)
        found = {}
        for row in table("retrieval-queries.csv"):
            found.setdefault(row["method"], []).append(row["AP"])
        return found

    same, other = measured(city), measured(tmp_path / "photos")
    for ridge in ("no ridge", "our ridge"):
        assert same[f"lda, background, {ridge}"] == same[f"lda, {ridge}"] == other[f"lda, {ridge}"]
    assert other["lda, background, no ridge"] != other["lda, no ridge"]
    assert "two or more readable" in evaluate("retrieval", city, "--background", city / "gt")[2]
