"""A search that is made again judges only what it has not judged, and gives the same results."""

import shutil

import pytest
from fakes import FakePartsEncoder, picture

from suchlike.learn.scoring.scorer import Scorer


@pytest.fixture
def encoder():
    return FakePartsEncoder()


@pytest.fixture
def judged(monkeypatch):
    """The number of rows in each exact judgement."""
    counts, logits = [], Scorer.logits

    def counting(scorer, pictures, rows):
        counts.append(len(rows))
        return logits(scorer, pictures, rows)

    monkeypatch.setattr(Scorer, "logits", counting)
    monkeypatch.setattr("suchlike.library.scoring.scorer._WORTH_RECALLING", 1)
    monkeypatch.setattr("suchlike.library.scoring.cache._GOOD_PART", 0.5)
    return counts


def scores(results):
    return [(match.path, match.score, match.probability) for match in results]


def test_a_saved_concept_judges_each_photo_once(indexed, photos, root, judged):
    indexed.teach("red", photos["red"][:5])
    first = scores(indexed.find(concept="red", all=True))
    judged.clear()
    assert scores(indexed.find(concept="red", all=True)) == first
    assert any(row.matches for row in indexed.tag()) and not judged
    picture("red", 99).save(root / "new.jpg")
    assert root / "new.jpg" in {match.path for match in indexed.find(concept="red", within=root)}
    assert judged == [1]


def test_nothing_is_recalled_once_the_concept_or_a_vector_has_changed(indexed, photos, judged):
    indexed.teach("red", photos["red"][:5])
    indexed.find(concept="red")
    indexed.teach("red", negatives=photos["pink"][:2])
    recalled = scores(indexed.find(concept="red", all=True))
    shutil.rmtree(indexed.path / "cache")
    assert scores(indexed.find(concept="red", all=True)) == recalled
    with indexed._database.write() as connection:
        connection.execute("UPDATE settings SET value = 'later' WHERE name = 'epoch'")
    judged.clear()
    assert len(indexed.find(concept="red", all=True)) == sum(judged)


def test_the_next_page_or_another_strictness_learns_nothing_anew(indexed, photos, judged):
    first = indexed.find(photos["red"][:2], top=3)
    judged.clear()
    assert scores(indexed.find(photos["red"][:2], top=9))[:3] == scores(first)
    assert indexed.find(photos["red"][:2], strictness=1).cutoff > first.cutoff
    assert not judged


def test_only_the_photos_that_pass_a_filter_are_judged(indexed, photos, judged):
    indexed.teach("red", photos["red"][:5])
    judged.clear()
    found = indexed.find(concept="red", name="7.*", all=True)
    assert sum(judged) == len(found) == len(photos)
    assert set(scores(found)) < set(scores(indexed.find(concept="red", all=True)))
