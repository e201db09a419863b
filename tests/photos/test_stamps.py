import os
import sys

import psutil
import pytest

from suchlike.photos.scanning import stamps
from suchlike.photos.scanning.scan import walk

pytestmark = pytest.mark.skipif(os.name != "posix", reason="only POSIX has the second process")


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.setattr(stamps, "_ALONE_UP_TO", 0)
    for number, count in enumerate([3, 40, 0, 950, *[12] * 30]):
        folder = tmp_path / f"{number // 4}" / f"{number}"
        folder.mkdir(parents=True)
        for file in range(count):
            name = os.fsdecode(b"\xff\n%d%s.jpg" % (file, b"x" * 200))
            (folder / name).write_bytes(b"1" * (file + number))
    return tmp_path


@pytest.fixture
def answers(monkeypatch):
    """What the second process said."""
    given, answer = [], stamps._Process.answer
    monkeypatch.setattr(stamps._Process, "answer", lambda p: given.append(answer(p)) or given[-1])
    return given


def test_two_cores_list_what_one_does(root, answers):
    alone = list(walk(root))
    assert not answers
    before = psutil.Process().children()
    assert list(walk(root, cores=2)) == alone
    assert sum(map(len, answers)) >= 500
    assert psutil.Process().children() == before


@pytest.mark.parametrize("program", ["pass", "import os; os.write(1, b'\\0\\0\\0\\5[')"])
def test_the_walk_goes_on_when_its_process_dies(root, monkeypatch, program):
    monkeypatch.setattr(stamps, "_PROGRAM", program)
    assert list(walk(root, cores=2)) == list(walk(root))


def test_the_walk_goes_on_when_its_process_cannot_start(root, monkeypatch):
    monkeypatch.setattr(sys, "executable", str(root / "missing"))
    assert list(walk(root, cores=2)) == list(walk(root))


def test_a_file_that_vanishes_leaves_the_others_of_its_batch(root, monkeypatch, answers):
    ask = stamps._Process.ask

    def delete_and_ask(process, batch):
        os.unlink(os.path.join(batch.directory, batch.names[1]))
        ask(process, batch)

    monkeypatch.setattr(stamps._Process, "ask", delete_and_ask)
    assert list(walk(root, cores=2)) == list(walk(root))
    assert set(answers) == {None}


def test_a_walk_that_is_given_up_ends_its_process(root):
    before = psutil.Process().children()
    listings = walk(root, cores=2)
    next(listing for listing in listings if listing.photos)
    assert psutil.Process().children() != before
    listings.close()
    assert psutil.Process().children() == before
