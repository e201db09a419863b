"""Paths on drives that ignore case, which Linux is made to do by links that it does not list."""

import os

import pytest
from fakes import picture

from suchlike import Library
from suchlike.store.location import absolute


@pytest.fixture
def sub(tmp_path, monkeypatch):
    sub = tmp_path / "photos" / "Sub"
    sub.mkdir(parents=True)
    if not sub.with_name("SUB").exists():
        hidden, listdir = {"SUB", "sub"}, os.listdir
        for name in hidden:
            sub.with_name(name).symlink_to(sub)
        monkeypatch.setattr(os, "listdir", lambda at: [n for n in listdir(at) if n not in hidden])
    return sub


def test_a_path_is_spelled_as_on_disk_as_far_as_it_exists(sub):
    assert str(absolute(sub.with_name("SUB") / "New")) == str(sub / "New")


def test_a_folder_typed_in_another_case_is_not_indexed_twice(sub, tmp_path, encoder):
    picture("red", 0).save(sub / "a.png")
    with Library(tmp_path / "library", encoder=encoder) as library:
        library.index(sub.parent)
        library.find(sub / "a.png", within=sub.with_name("SUB"))
        assert [str(photo.path) for photo in library.photos()] == [str(sub / "a.png")]


def test_a_folder_that_was_stored_as_typed_follows_the_disk(sub, tmp_path, encoder, monkeypatch):
    picture("red", 0).save(sub / "a.png")
    with Library(tmp_path / "library", encoder=encoder) as library:
        with monkeypatch.context() as before:
            before.setattr("suchlike.store.location._spelling", lambda folder, name: name)
            library.index(sub.with_name("SUB"))
        assert library.index(sub).unchanged == 1
        assert [str(folder.path) for folder in library.folders()] == [str(sub)]
