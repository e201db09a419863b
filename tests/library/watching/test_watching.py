"""A watcher in a thread, on real events and real polling, with its waits shortened."""

import errno
import os
import queue
import re
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from contextlib import contextmanager
from itertools import takewhile

import pytest
import watchfiles
from fakes import picture, write_photos

from suchlike.errors import InputError, LibraryError
from suchlike.library.watching import lookout, polling, settling, tagging, watcher
from suchlike.photos.scanning import scan
from suchlike.web.workspace import Workspace

PATIENCE = 60
COUNTS = ("added", "changed", "moved", "removed")
SIDECAR = """<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><rdf:Description
xmlns:exif="http://ns.adobe.com/exif/1.0/" exif:DateTimeOriginal="{}-08-02T10:00:00"/>
</rdf:RDF></x:xmpmeta>"""


@pytest.fixture(autouse=True)
def _hurried(monkeypatch):
    monkeypatch.setattr(settling, "QUIET_SECONDS", 0.1)
    monkeypatch.setattr(lookout, "_POLL_SECONDS", 0.05)
    monkeypatch.setattr(watcher, "_TICK_SECONDS", 0.03)
    monkeypatch.setattr(watcher, "_SWEEP_SECONDS_WITHOUT_EVENTS", 0.3)
    monkeypatch.setattr(polling, "_SHARE_OF_A_CORE", 1)
    monkeypatch.setattr(polling, "_SHARE_OF_THE_TIME", 1)


class Reports(queue.SimpleQueue):
    def next(self):
        if isinstance(report := self.get(timeout=PATIENCE), BaseException):
            raise report
        return report

    def expect(self, **counts):
        """Changes may come in one report or in several."""
        seen = Counter()
        while seen.total() < sum(counts.values()):
            report = self.next()
            assert report.skipped == ()
            seen += Counter({name: getattr(report, name) for name in COUNTS})
        assert seen == counts
        return report

    def expect_silence(self):
        time.sleep(0.6)
        assert self.empty()


@contextmanager
def watching(library, *folders, **options):
    reports, stop = Reports(), threading.Event()

    def run():
        try:
            for report in library.watch(*folders, stop=stop, **options):
                reports.put(report)
        except BaseException as error:
            reports.put(error)

    (thread := threading.Thread(target=run, daemon=True)).start()
    try:
        reports.next()
        yield reports
    finally:
        stop.set()
        thread.join(PATIENCE)
    assert not thread.is_alive()


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def paths(library):
    return {photo.path for photo in library.photos()}


@pytest.mark.parametrize("poll", [False, True])
def test_it_follows_new_changed_moved_and_deleted_files(indexed, root, photos, encoder, poll):
    with watching(indexed, poll=poll) as reports:
        write_photos(root / "new/deeper", 2, ["red"], first_seed=50)
        reports.expect(added=2)
        picture("blue", 60).save(photos["red"][0])
        assert reports.expect(changed=1).unchanged == 49
        photos["red"][1].rename(root / "blue/moved.jpg")
        (root / "green").rename(root / "new/green")
        reports.expect(moved=9)
        photos["red"][2].unlink()
        shutil.rmtree(root / "pink")
        reports.expect(removed=9)
    assert (paths(indexed), len(encoder.seen)) == (set(root.rglob("*.jpg")), 3)


def test_it_lists_only_the_directory_that_changed_and_those_above(indexed, root, monkeypatch):
    listed = set()

    def directory(path, inside, *rest, real=scan.Directory, **more):
        listed.add(inside)
        return real(path, inside, *rest, **more)

    with watching(indexed) as reports:
        monkeypatch.setattr(scan, "Directory", directory)
        picture("red", 50).save(root / "red/new.jpg")
        reports.expect(added=1)
    assert listed == {b"", b"red"}


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells who is writing")
def test_it_waits_for_a_copy_that_stalls(indexed, root, tmp_path):
    picture("red", 50).save(whole := tmp_path / "whole.jpg")
    with watching(indexed) as reports:
        with (root / "red/slow.jpg").open("wb", buffering=0) as file:
            file.write(whole.read_bytes()[:700])
            picture("blue", 50).save(root / "red/quick.jpg")
            reports.expect(added=1)
            reports.expect_silence()
            file.write(whole.read_bytes()[700:])
        reports.expect(added=1)


def test_a_file_that_keeps_growing_has_not_settled(tmp_path):
    waiting, path = settling.Settling(), tmp_path / "a.jpg"
    path.write_bytes(b"1")
    assert not waiting.admits(path)
    time.sleep(0.15)
    path.write_bytes(b"12")
    assert (waiting.ripened(), waiting.admits(path)) == (set(), False)
    time.sleep(0.15)
    assert (waiting.ripened(), waiting.admits(path)) == ({str(tmp_path)}, True)


def test_a_bad_file_is_named_once(indexed, root):
    with watching(indexed) as reports:
        (root / "bad.jpg").write_text("not a photo")
        assert [file.path.name for file in reports.next().skipped] == ["bad.jpg"]
        picture("red", 50).save(root / "good.jpg")
        reports.expect(added=1)


def test_a_drive_that_goes_away_empties_nothing_and_is_picked_up(indexed, root, tmp_path, encoder):
    with watching(indexed) as reports:
        root.rename(tmp_path / "unplugged")
        root.mkdir()
        report = reports.next()
        assert (report.away, report.removed, len(paths(indexed))) == ((root,), 0, 48)
        picture("red", 50).save(tmp_path / "unplugged/red/meanwhile.jpg")
        root.rmdir()
        (tmp_path / "unplugged").rename(root)
        reports.expect(added=1)
        picture("blue", 60).save(root / "red/0.jpg")  # Only an event tells of this in time.
        reports.expect(changed=1)
    assert len(encoder.seen) == 2


@pytest.mark.parametrize("noticed", [False, True])
def test_a_folder_that_is_moved_away_and_back_is_still_heard(indexed, root, tmp_path, noticed):
    with watching(indexed) as reports:
        reports.expect_silence()
        away = root.rename(tmp_path / "away")
        if noticed:
            assert reports.next().away == (root,)
        picture("blue", 61).save(away / "red/1.jpg")
        away.rename(root)
        reports.expect(changed=1)
        reports.expect_silence()
        picture("blue", 60).save(root / "red/0.jpg")  # Only an event tells of this in time.
        reports.expect(changed=1)


def test_it_catches_up_after_a_restore(indexed, root, photos, tmp_path):
    indexed.teach("red", photos["red"][:4])
    indexed.backup(backup := tmp_path / "backup")
    (inbox := tmp_path / "inbox").mkdir()
    with watching(indexed, inbox, xmp=True) as reports:
        picture("red", 50).save(root / "red/new.jpg")
        picture("red", 51).save(inbox / "new.jpg")
        reports.expect(added=2)
        reports.expect_silence()
        indexed.restore(backup)
        reports.expect(added=2)
        picture("red", 52).save(inbox / "later.jpg")
        assert reports.expect(added=1).sidecars


def test_it_polls_when_the_system_refuses_events(indexed, root, monkeypatch, caplog):
    def refuse(*folders, **options):
        raise OSError("OS file watch limit reached")

    monkeypatch.setattr(watchfiles, "watch", refuse)
    with watching(indexed) as reports:
        picture("blue", 60).save(root / "red/0.jpg")
        reports.expect(changed=1)
    assert caplog.text.count("polled instead") == 1


def test_a_network_drive_is_polled(indexed, root, monkeypatch):
    monkeypatch.setattr(lookout, "network_type", lambda path: "nfs")
    monkeypatch.delattr(watchfiles, "watch")
    with watching(indexed) as reports:
        picture("blue", 60).save(root / "red/0.jpg")
        reports.expect(changed=1)


def test_another_programs_sidecar_is_a_change(indexed, photos):
    sidecar = photos["red"][0].with_name("0.jpg.xmp")
    with watching(indexed) as reports:
        for year in (1987, 1988):  # The second time it is written in place.
            sidecar.write_text(SIDECAR.format(year))
            reports.expect(changed=1)
            assert indexed.photos()[-1].taken.year == year


def test_it_tags_new_photos_only_and_its_sidecars_start_nothing(indexed, root, photos):
    def tagged():
        return {path.name for path in root.rglob("*.xmp")}

    indexed.teach("red", photos["red"][:4])
    steps = []
    with watching(indexed, xmp=True, progress=steps.append) as reports:
        picture("red", 50).save(root / "blue/new.jpg")
        assert [change.added for change in reports.expect(added=1).sidecars] == [("red",)]
        steps.clear()
        reports.expect_silence()
        assert steps == []
    picture("red", 51).save(root / "blue/between.jpg")
    indexed.index()
    with watching(indexed, xmp=True):
        assert tagged() == {"new.jpg.xmp", "between.jpg.xmp"}


def test_a_sidecar_that_could_not_be_written_is_tried_again(indexed, root, photos, monkeypatch):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    indexed.teach("red", photos["red"][:4])
    monkeypatch.setattr(tagging, "_RETRY_SECONDS", 0.1)
    with watching(indexed, xmp=True) as reports:
        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", full)
            picture("red", 50).save(root / "new.jpg")
            assert [change.unwritable for change in reports.expect(added=1).sidecars] == [True]
            reports.expect_silence()
        assert [change.problem for change in reports.next().sidecars] == [None]
    assert (root / "new.jpg.xmp").exists()


def test_other_commands_work_meanwhile_but_not_a_second_watcher(indexed, root, photos, tmp_path):
    with watching(indexed) as reports:
        with pytest.raises(LibraryError, match="Another watcher is running"):
            next(indexed.watch())
        write_photos(tmp_path / "more", 2, ["red"], first_seed=50)
        assert indexed.index(tmp_path / "more").added == 2
        assert len(indexed.find(photos["red"][:3], all=True)) == 50
        picture("red", 60).save(tmp_path / "more/red/later.jpg")
        reports.expect(added=1)


def test_it_needs_a_folder_which_may_be_empty(library, tmp_path):
    with pytest.raises(InputError, match="no folders"):
        next(library.watch())
    with pytest.raises(InputError, match="does not exist"):
        next(library.watch(tmp_path / "inbox"))
    (tmp_path / "inbox").mkdir()
    with watching(library, tmp_path / "inbox") as reports:
        picture("red").save(tmp_path / "inbox/a.jpg")
        reports.expect(added=1)


def test_the_pages_server_watches_once_its_own_indexing_is_done(library, root):
    workspace = Workspace(library, 0, ())
    try:
        job = workspace.index(root)
        workspace.watcher.start()
        job.ended.result(PATIENCE)
        assert job.result.added == 48
        revision = library.revision
        picture("red", 50).save(root / "new.jpg")
        until(lambda: root / "new.jpg" in paths(library))
        assert library.revision != revision
    finally:
        workspace.close()


COMMAND = """
import sys, fakes, suchlike, suchlike.cli
suchlike.Library = lambda path, real=suchlike.Library, **_: real(path, encoder=fakes.FakeEncoder())
sys.exit(suchlike.cli.main())
"""


@contextmanager
def watch_command(*flags, launcher=(), prelude="", stderr=subprocess.PIPE):
    with subprocess.Popen(
        [*launcher, sys.executable, "-c", prelude + COMMAND, "watch", *flags],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        stdout=subprocess.PIPE,
        stderr=stderr,
        text=True,
    ) as process:
        (limit := threading.Timer(PATIENCE, process.kill)).start()
        try:
            yield process
        finally:
            limit.cancel()
            process.kill()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux watches directory by directory")
def test_an_unreadable_subfolder_does_not_silence_the_rest(indexed, root):
    (root / "locked").mkdir(0)
    as_user = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] * (os.geteuid() == 0)
    no_sweeps = (
        "import suchlike.library.watching.watcher as w\nw._SWEEP_SECONDS_WITHOUT_EVENTS = 999"
    )
    with watch_command(launcher=as_user, prelude=no_sweeps, stderr=subprocess.STDOUT) as process:
        start = "".join(takewhile(lambda line: "Watching" not in line, process.stdout))
        assert "permission denied" in start and "polled" not in start
        write_photos(root / "new", 1, ["red"], first_seed=50)
        assert process.stdout.readline().startswith("1 added")
        for seed, name in enumerate(("new/red/50.jpg", "blue/0.jpg", "pink/0.jpg"), 60):
            picture("red", seed).save(root / name)  # In place.
        changed = 0
        while changed < 3:
            changed += int(re.search(r"(\d) changed", process.stdout.readline())[1])
    (root / "locked").rmdir()


@pytest.mark.skipif(os.name != "posix", reason="it sends a signal")
def test_the_command_prints_a_line_a_change_and_ends_cleanly_on_sigterm(indexed, root):
    with watch_command("--json") as process:
        assert process.stderr.readline().startswith("Watching 1 folder.")
        picture("red", 50).save(root / "new.jpg")
        assert process.stdout.readline() == (
            '{"added": 1, "changed": 0, "moved": 0, "removed": 0, "unchanged": 48, "skipped": []}\n'
        )
        process.send_signal(signal.SIGTERM)
        assert (process.communicate(), process.returncode) == (("", ""), 0)
