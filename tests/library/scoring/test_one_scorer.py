"""`find`, `teach`, `tag` and `classify` share one scorer, and a search takes several concepts."""

import sqlite3
from dataclasses import replace

import numpy as np
import pytest
from fakes import HUES, FakePartsEncoder, picture, write_photos

from suchlike import InputError
from suchlike.learn.scoring import scorer
from suchlike.learn.scoring.scorer import Scorer
from suchlike.library.concepts.saved import load_concept


@pytest.fixture
def encoder():
    return FakePartsEncoder()


def scores(results):
    return {match.path: match.score for match in results if not match.example}


def paths(results):
    return {match.path for match in results}


def tagged(library, name):
    return {row.path for row in library.tag(name) if row.matches}


@pytest.fixture
def pairs(library, root, tmp_path):
    """Six photos for each pair of colours, and concepts for three of the colours."""
    found = {}
    for first in HUES:
        for second in (colour for colour in HUES if colour > first):
            for seed in range(6):
                both = picture(first, seed, (112, 56))
                both.paste(picture(second, seed, (56, 56)), (56, 0))
                both.save(path := root / f"{first}-{second}-{seed}.png")
                found[path] = {first, second}
    library.index(root)
    for colour in ("red", "blue", "green"):
        library.teach(colour, [path for path in found if colour in found[path]][::7])
    return found


@pytest.mark.parametrize("within", [None, "red"])
def test_teach_saves_what_find_showed(indexed, photos, root, within):
    lesson = {"examples": photos["red"][:3], "negatives": photos["pink"][:2]}
    shown = indexed.find(**lesson, within=within and root / within, all=True)
    indexed.teach("red", **lesson)
    saved = indexed.find(concept="red", within=within and root / within, all=True)
    assert scores(saved) == pytest.approx(scores(shown), abs=1e-4)
    assert saved.match_count == shown.match_count > 3


def test_find_tag_and_classify_agree_on_photos_that_came_later(indexed, photos, root):
    indexed.teach("red", photos["red"][:4])
    later = write_photos(root / "later", first_seed=50)
    before = {row.path for row in indexed.classify(root / "later") if row.concept}
    indexed.index()
    found = paths(indexed.find(concept="red"))
    assert found == tagged(indexed, "red")
    assert before == {path for path in found if "later" in path.parts}
    assert len(before & set(later["red"])) >= 6


def test_several_concepts_combine_as_their_tags_do(library, pairs):
    red, blue, green = (tagged(library, name) for name in ("red", "blue", "green"))
    both = paths(library.find(concept=["red", "blue"]))
    assert both == red & blue
    assert [pairs[m.path] for m in library.find(concept=["red", "blue"], top=4)] == [
        {"red", "blue"}
    ] * 4
    assert paths(library.find(concept=["red", "blue"], any=True)) == red | blue
    assert paths(library.find(concept="red", without="blue")) == red - blue != red
    either = library.find(concept=["red", "blue"], any=True, without=["green"])
    assert paths(either) == (red | blue) - green


def test_examples_and_negatives_go_with_several_concepts(library, pairs, photos):
    blue, red = tagged(library, "blue"), paths(library.find(photos["red"][:3]))
    assert paths(library.find(photos["red"][:3], without="blue")) == red - blue
    both = paths(library.find(concept=["red", "blue"]))
    refused = min(both)
    assert paths(library.find(concept=["red", "blue"], negatives=refused)) == both - {refused}


def test_slips_with_concepts_are_explained(indexed, photos):
    indexed.teach("Red", photos["red"][:3])
    with pytest.raises(InputError, match="both searched for and left out"):
        indexed.find(concept="Red", without="Red")
    with pytest.raises(InputError, match="at least one example"):
        indexed.find(without="Red")
    with pytest.raises(InputError, match="--concept 'Red'"):
        indexed.find("red")


def test_a_concept_file_keeps_the_parts(indexed, photos, tmp_path):
    indexed.teach("red", [f"{path}#xywh=0,0,60,60" for path in photos["red"][:3]])
    indexed.export_concept("red", tmp_path / "red.concept", pixels=False)
    indexed.import_concept(tmp_path / "red.concept", name="again")
    indexed.refresh_concepts()
    assert scores(indexed.find(concept="again", all=True)) == scores(
        indexed.find(concept="red", all=True)
    )


@pytest.mark.parametrize("way", ["index", "refresh_concepts"])
def test_examples_without_parts_gain_them(indexed, photos, way):
    indexed.teach("red", [*photos["red"][:2], f"{photos['red'][2]}#xywh=0,0,60,60"])
    fresh = scores(indexed.find(concept="red", all=True))
    concept = load_concept(indexed._database, "red", pixels=True)
    old = replace(concept, samples=tuple(replace(e, parts=None) for e in concept.samples))
    teacher, info = indexed._teacher(), indexed._choice.info
    teacher.save(info, [teacher.fit(info, old, replace(old, samples=()))])
    assert scores(indexed.find(concept="red", all=True)) != fresh
    getattr(indexed, way)()
    with sqlite3.connect(indexed.path / "library.sqlite") as database:
        assert database.execute("SELECT count(parts) FROM examples").fetchone() == (3,)
    indexed.refresh_concepts()
    assert scores(indexed.find(concept="red", all=True)) == pytest.approx(fresh, abs=0.3)


def test_a_search_says_how_sure_it_is(indexed, photos, tmp_path):
    found = indexed.find(photos["red"][:3], all=True)
    others = [match for match in found if not match.example]
    assert [m.probability for m in others] == sorted((m.probability for m in others), reverse=True)
    assert found.likely_wrong == pytest.approx(
        sum(1 - m.probability for m in found if m.match), 1e-3
    )
    assert found.likely_missed == pytest.approx(
        sum(m.probability for m in found if not m.match), 1e-2
    )
    assert found.present == 1 and found.summary.startswith("8 matches")

    elsewhere = indexed.find(photos["red"][:3], within=photos["blue"][0].parent)
    assert elsewhere.present < 0.5 and elsewhere.summary == "Probably not in your photos"


def test_a_written_tag_goes_only_when_its_photo_is_clearly_no_match(indexed, photos, monkeypatch):
    indexed.teach("red", photos["red"][:3])
    written = {change.path for change in indexed.tag(xmp=True).sidecars}
    assert written == set(photos["red"])
    for logit, removed in (-0.5, set()), (-2.0, set(photos["red"][3:])):
        monkeypatch.setattr(
            Scorer, "logits", lambda self, _, rows, z=logit: np.full(len(rows), self.line + z)
        )
        answers = indexed.tag(xmp=True)
        assert {row.path for row in answers if row.matches} == set(photos["red"][:3])
        assert {change.path for change in answers.sidecars if change.removed} == removed


def test_no_written_tag_goes_on_an_estimate(indexed, photos, monkeypatch):
    indexed.teach("red", photos["red"][:3])
    indexed.tag(xmp=True)
    # The library now counts as large, and its estimates miss every match.
    monkeypatch.setattr(scorer, "_ALL_UP_TO", len(photos["red"]))
    monkeypatch.setattr(scorer, "sifted", lambda pool, *_: np.full(len(pool), -1, np.float32))
    answers = indexed.tag(xmp=True)
    assert {row.path for row in answers if row.matches} == set(photos["red"][:3])
    assert not answers.sidecars
