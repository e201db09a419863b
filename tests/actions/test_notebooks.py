import lxml.html
import pytest

from suchlike import Answers, Box, Tag, Tagged
from suchlike.actions.galleries.results import MOST_IN_A_NOTEBOOK, MOST_OTHERS


@pytest.fixture
def library(library, photos, tmp_path):
    library.index(tmp_path / "photos")
    for colour in ("red", "blue"):
        library.teach(colour, photos[colour][:4])
    return library


def test_rows_are_plain_and_all_have_the_same_keys(library, photos, tmp_path):
    found = library.find(photos["red"][:3], top=5)
    assert [row["path"] for row in found.rows()] == [str(match.path) for match in found]
    assert {"score", "match", "example", "width", "taken"} <= set(found.rows()[0])
    for result in (found, library.classify(tmp_path / "photos"), library.tag()):
        rows = result.rows()
        assert len({tuple(row) for row in rows}) == 1
        kinds = {type(value).__name__ for row in rows for value in row.values()}
        assert kinds <= {"str", "int", "float", "bool", "NoneType", "datetime"}


def test_a_photo_has_a_row_for_each_tag_and_one_if_it_has_none(tmp_path):
    tags = Tag("a", 1.0), Tag("b", 0.5, Box(1, 2, 3, 4))
    rows = Answers([Tagged(tmp_path / "x", ()), Tagged(tmp_path / "y", tags)]).rows()
    assert [(row["path"][-1], row["concept"], row["box_width"]) for row in rows] == [
        ("x", None, None),
        ("y", "a", None),
        ("y", "b", 3),
    ]


def test_a_notebook_shows_a_small_gallery_without_paths(library, photos, tmp_path):
    for result in (
        library.find(concept="red"),
        library.classify(tmp_path / "photos"),
        library.tag(),
    ):
        html = result._repr_html_()
        pictures = lxml.html.fromstring(html).xpath("//div[@class='suchlike']//img")
        assert 4 <= len(pictures) <= MOST_IN_A_NOTEBOOK + MOST_OTHERS
        assert tmp_path.name not in html
    assert library.untag(dry_run=True).rows() == []


def test_a_gallery_counts_every_concept_and_can_leave_paths_out(library, photos, tmp_path):
    answers = library.classify(photos["red"][:4])
    assert answers.counts() == {"blue": 0, "red": 4, None: 0}
    for paths in (True, False):
        answers.write_html(tmp_path / "a.html", paths=paths)
        html = (tmp_path / "a.html").read_text()
        counts = [entry.text_content() for entry in lxml.html.fromstring(html).xpath("//nav/*")]
        assert counts == ["blue 0", "red 4", "None of these 0"]
        assert (tmp_path.name in html) == paths
        assert "0.jpg" in html
