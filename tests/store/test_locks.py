import subprocess
import sys
import threading

import pytest

from suchlike.errors import LibraryError
from suchlike.store.locks import held, held_if_free

HOLD = """\
import pathlib, sys
from suchlike.store.locks import held
with held(pathlib.Path(sys.argv[1]), ""):
    print(flush=True)
    input()
"""


def is_free(path):
    with held_if_free(path) as free:
        return free


def test_a_lock_can_be_tried_without_waiting(tmp_path):
    with held(tmp_path / "a.lock", ""):
        assert not is_free(tmp_path / "a.lock")
        assert not is_free(tmp_path / "a.lock")
        assert is_free(tmp_path / "b.lock")
    assert is_free(tmp_path / "a.lock")


def test_a_wait_is_announced_and_ends_with_the_death_of_the_holder(tmp_path, caplog):
    path, pipe = tmp_path / "a.lock", subprocess.PIPE
    with subprocess.Popen([sys.executable, "-c", HOLD, path], stdin=pipe, stdout=pipe) as holder:
        holder.stdout.readline()
        threading.Timer(1.5, holder.kill).start()
        with held(path, "Waiting."):
            assert not is_free(path)
    assert caplog.messages == ["Waiting."]


def test_a_lock_that_cannot_be_made_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(LibraryError, match=r"Cannot lock .*a\.lock"):
        is_free(tmp_path / "file" / "a.lock")
