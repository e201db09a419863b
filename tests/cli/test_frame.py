"""Exit statuses, shared options, progress, and what a start imports."""

import os
import pty
import subprocess
import sys

import pytest

from suchlike import __version__
from suchlike.cli import terminal
from suchlike.cli.sizes import parse_size
from suchlike.library.library import Library
from suchlike.progress import Progress
from suchlike.text import size_text


@pytest.mark.parametrize(
    "call",
    [
        "",
        "fnd",
        "find",
        "find a.jpg --top 0",
        "find a.jpg --top 3 --all",
        "find a.jpg --json --csv",
        "find a.jpg --csv -0",
        "find a.jpg --strictness 2",
        "find a.jpg --strictness nan",
        "find a.jpg --ridge inf",
        "find a.jpg --zoom -1",
        "find a.jpg --zoom lots",
        "find a.jpg --expand magic",
        "find a.jpg --after yesterday",
        "find a.jpg --after 2020-13",
        "find a.jpg --after 2021 --before 2020-06-01T10:00",
        "find a.jpg --copy-to a --link-to b",
        "find a.jpg --in a --in b",
        "find a.jpg --in=",
        "find a.jpg --threads 0",
        "index --exclude *.png",
        "teach",
        "teach name",
        "teach name --from folder",
        "classify",
        "tag --dry-run",
        "tag --short-names",
        "tag --untag --zoom 4",
        "embed a.jpg",
        "concepts export name",
        "settings --zoom-cache-limit big",
    ],
)
def test_a_wrong_call_is_status_2_and_changes_nothing(cli, tmp_path, monkeypatch, call):
    monkeypatch.chdir(tmp_path)
    ran = cli(*call.split(), status=2)
    assert ran.out == b""
    assert "--help" in ran.err
    assert os.listdir(tmp_path) == []


@pytest.mark.parametrize(
    ("call", "named"),
    [
        ("find missing.jpg --in photos", "missing.jpg"),
        ("find photos/red/0.jpg#xywh=500,500,20,20 --in photos", "outside"),
        ("find photos/red/0.jpg --in nowhere", "nowhere"),
        ("find photos/red/0.jpg --in empty", "empty"),
        ("find photos/red/0.jpg --in photos --html nowhere/a.html", "nowhere"),
        ("find photos/red/0.jpg --in photos --html empty", "is a folder"),
        ("find photos/red/0.jpg --in photos --copy-to photos/red/0.jpg/a", "not a folder"),
        ("find --html photos/red/0.jpg photos/red/1.jpg --in photos", "over the photo"),
        ("find --concept unknown", "unknown"),
        ("embed photos --out nowhere/a.npz", "nowhere"),
        ("index nowhere", "nowhere"),
        ("folders remove photos", "photos"),
        ("concepts show unknown", "unknown"),
        ("concepts import photos/red/0.jpg", "0.jpg"),
        ("classify photos", "concept"),
        ("tag --untag", "--in"),
    ],
)
def test_a_failure_is_status_1_and_one_line_before_any_long_work(
    cli, photos, encoder, tmp_path, monkeypatch, call, named
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty").mkdir()
    ran = cli(*call.split(), status=1)
    (line,) = ran.err.splitlines()
    assert named in line
    assert ran.out == b""
    assert len(encoder.seen) <= 1


def test_version(cli):
    assert cli("--version").text == f"suchlike {__version__}\n"


def test_the_library_may_be_named_before_or_after_the_command(cli, folder, tmp_path):
    other = tmp_path / "other"
    cli("--library", other, "--threads", 1, "index", folder / "red")
    assert cli("folders").paths == []
    assert cli("folders", "--library", other).paths == [str(folder / "red")]
    cli("folders", "remove", folder / "red", "--library", other)
    assert cli("--library", other, "folders").paths == []


def test_ctrl_c_keeps_the_work(cli, folder, monkeypatch):
    def interrupt(self, progress):
        if progress.stage == "Indexing" and progress.done >= 20:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(terminal._Lines, "report", interrupt)
        assert "resume" in cli("index", folder, status=130).err
    (report,) = cli("index", folder, "--json").rows
    assert report["unchanged"] >= 19
    assert report["unchanged"] + report["added"] == 48


def test_progress_without_a_terminal_is_sparse_and_has_rate_and_time_left(monkeypatch, capsys):
    now = [0.0]
    monkeypatch.setattr(terminal.time, "monotonic", lambda: now[0])
    with terminal.progress_bar() as progress:
        for done in range(6000):
            now[0] = done / 20
            progress(Progress("Indexing", done, 6000))
    lines = capsys.readouterr().err.splitlines()
    assert lines[0] == "Indexing: 40 of 6,000, 20 a second, 0:04:58 left"
    assert len(lines) < 10


def test_a_terminal_gets_a_bar_and_names_stay_text():
    script = r"""
import sys
from suchlike.cli.terminal import notice, progress_bar
from suchlike.progress import Progress
with progress_bar() as progress:
    progress(Progress("Indexing [bold]", 3, 10))
    sys.stdin.readline()
    notice("Skipped [red]a\x1b]0;title\x07")
"""
    screen, device = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", "COLUMNS": "100"}
    command = [sys.executable, "-c", script]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=device, env=environment) as child:
        os.close(device)
        shown = b""
        while b"3 of 10" not in shown:
            shown += os.read(screen, 4096)
        child.stdin.close()
        while b"title\\x07" not in shown:
            shown += os.read(screen, 4096)
    os.close(screen)
    assert b"Indexing [bold]" in shown
    assert rb"Skipped [red]a\x1b]0;title\x07" in shown


def test_a_closed_pipe_ends_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "suchlike", "status"]
    ran = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (ran.returncode, ran.stderr) == (0, b"")


def test_a_refresh_imports_nothing_heavy(folder):
    with Library(encoder="hog") as library:
        library.index(folder / "red")
    script = "import sys, suchlike.cli as c; c.main(['index', '--json']); print(*sys.modules)"
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    report, modules = ran.stdout.splitlines()
    assert '"unchanged": 8' in report
    assert not {"numpy", "PIL", "rich", "lxml", "suchlike.cli.finding.find"} & set(modules.split())


def test_sizes():
    sizes = [parse_size(text) for text in ("0", "12B", "500MB", "1.5 g", "2KiB")]
    assert sizes == [0, 12, 500_000_000, 1_500_000_000, 2048]
    assert list(map(size_text, sizes)) == ["0 B", "12 B", "500 MB", "1.5 GB", "2 kB"]


def test_threads_reach_numpy():
    script = (
        "import suchlike.cli as c; c.main(['folders', '--threads', '1']);"
        "import numpy, threadpoolctl as t; print({p['num_threads'] for p in t.threadpool_info()})"
    )
    environment = {k: v for k, v in os.environ.items() if not k.endswith("_THREADS")}
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, env=environment)
    assert ran.stdout.strip() in (b"{1}", b"set()")  # Apple's BLAS is not listed.
