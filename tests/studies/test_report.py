import sys

import matplotlib
import numpy as np
import pytest
from PIL import Image

from suchlike.photos.decoding.pool import DecoderPool
from suchlike.studies.report import (
    Line,
    Table,
    draw_lines,
    drawing,
    plot_lines,
    spread,
    write_table,
)
from suchlike.studies.sheets import GAP, TILE, Thumbnail, write_sheets

NAMES = [r"$\nonsense{$", "_hidden", "猫", "bell\x07\x1b[2J", "latin\udce9"]


def test_a_table_is_aligned_and_safe_on_a_terminal():
    table = Table("Title", ["class", "n"], [["猫", 1.256], ["a\x1b", None], ["b", 10]])
    assert table.text().splitlines() == [
        "Title",
        "class     n",
        "猫     1.26",
        r"a\x1b",
        "b        10",
    ]


def test_a_table_keeps_names_as_text_in_a_spreadsheet(tmp_path):
    write_table(tmp_path / "t.csv", Table("", ["class", "n"], [["=1+1", np.float64(-1.256)]]))
    assert (tmp_path / "t.csv").read_bytes() == b"class,n\r\n'=1+1,-1.26\r\n"


def test_spread():
    assert spread([1, 3]) == (2, pytest.approx(2**0.5))
    assert spread([4]) == (4, 0)


@pytest.mark.filterwarnings("error")
def test_any_name_can_be_plotted_and_matplotlibs_state_is_left_alone(tmp_path):
    lines = [Line(name, [1, 10], np.eye(2) + index) for index, name in enumerate(NAMES)]
    with matplotlib.rc_context({"text.usetex": True}):
        before, had_pyplot = _state(), "matplotlib.pyplot" in sys.modules
        plot_lines(tmp_path / "p.png", lines, title=NAMES[0], x_label="x", y_label="y", log_x=True)
        assert _state() == before
    assert ("matplotlib.pyplot" in sys.modules) == had_pyplot
    assert (tmp_path / "p.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("x", [[1], [1, 2]])
def test_a_spread_stays_between_0_and_100(tmp_path, x):
    lines = [Line("", x, np.tile(y, (len(x), 1)).T) for y in ([100, 100, 60], [0, 0, 40])]
    with drawing(tmp_path / "p.svg") as figure:
        draw_lines(axes := figure.subplots(), lines, "x", "y")
        assert axes.dataLim.intervaly == pytest.approx([0, 100])


def _state():
    return [matplotlib.rcParams[key] for key in ("text.usetex", "text.parse_math", "font.size")]


def test_sheets_are_paged_and_their_marks_differ_in_shape(tmp_path, photos):
    photo = photos["blue"][0]
    marked = [Thumbnail(photo, True), Thumbnail(photo, False), Thumbnail(tmp_path / "gone.jpg")]
    with DecoderPool(1) as decoders:
        rows = [(name, marked) for name in NAMES[:3]]
        pages = write_sheets(tmp_path / "s.png", rows, decoders, title=NAMES[0], rows_a_sheet=2)
    assert [page.name for page in pages] == ["s-01.png", "s-02.png"]
    step = TILE + GAP
    mosaic = np.asarray(Image.open(pages[1]).convert("RGB"))[-step:, -8 * step :]
    tick, cross = (mosaic[:24, left : left + 24].min(2) > 200 for left in (0, step))
    assert 20 < tick.sum() < 200
    assert (tick != cross).sum() > 30
    assert mosaic[TILE // 2, 20:70].mean(0).argmax() == 2
