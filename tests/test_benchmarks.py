"""Every benchmark runs to its last line, on an input so small that its figures mean nothing."""

import csv
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.model

BENCHMARKS = Path(__file__).parents[1] / "benchmarks"
# By benchmark: its arguments, the constants that are lowered, and words from its last line.
RUNS = {
    "copies/duplicates": ("DATA work --each 1 --every 2", "planting.PLAIN=2", "Bursts listed"),
    "copies/groups": ("work DATA/objects", "", "| objects |"),
    "copies/loose": ("DATA work --each 1 --photos 2", "", "Not planted"),
    "copies/sharpness": ("DATA/everyday/images --photos 1", "", "images | 1 |"),
    "quality/classifier": ("DATA", "EXAMPLES=1,2", "after partial_fit"),
    "quality/clips": ("DATA --clips 2", "EXAMPLES=2 DRAWS=1 RATE=5", "without the kind"),
    "quality/figures": ("DATA --only folder", "FIRST_PART=4 sets.CACHE='cache'", "from 5"),
    "quality/sorting": ("DATA work --trials 1", "KINDS=2 EXAMPLES=1 DIGITS=30 TOLD=2", "signs"),
    "quality/words": ("DATA/everyday --step 20", "sets.CACHE='cache'", "It reads"),
    "regions/boxes": (
        "DATA work",
        "SETS=('everyday',) EVERYDAY=('person',) EXAMPLES=1 EACH=3",
        "| everyday |",
    ),
    "regions/sift": ("DATA/scenes15 --images 6 --rounds 1", "", "16 regions"),
    "regions/zoom": ("DATA --photos 1", "EXAMPLES=1", "zoom 4 takes"),
    "regions/zoom_boxes": (
        "DATA work --photos 0",
        "SIGNS=() PASTED=('bass',) EXAMPLES=1 CANVAS=(250,125) THINGS=1 OTHERS=1",
        "| bass | 1 |",
    ),
    "regions/zoom_canvases": ("DATA work --canvases 2 --kinds 1", "", "2 canvases"),
    "speed/commands": (
        "DATA work 400 --only=five --only=restore",
        "REPEATS=1 lived_in.CONCEPTS=1",
        "`restore`",
    ),
    "speed/indexing": (
        "DATA --scale 0.001 --only small --only limits",
        "indexing_peer.LAYERS=1",
        "model alone",
    ),
    "speed/indexing_agreement": ("DATA/objects --per-class 3", "EXAMPLES=1 QUERIES=3", "in use"),
    "speed/long_clip": ("DATA 0.1", "WIDTH=160 HEIGHT=96 SECONDS=2", "every frame"),
    "speed/sifting": ("DATA", "SETS=('objects',) SEARCHES=1 sets.CACHE='cache'", "best 100"),
    "speed/watching": ("DATA 20 --idle 1", "ARRIVALS=1 FLOOD=4 DISTINCT=2", "all indexed"),
    "speed/web": (
        "--count 500 --searches 1",
        "FRAMES=2 CLICKS=3 PACE_MS=50",
        "Click to new results",
    ),
    "speed/writer": ("DATA/signs/images --count 200", "", "limit"),
}
LAUNCH = """
import ast, importlib, pathlib, sys
script, constants = pathlib.Path(sys.argv.pop(1)), sys.argv.pop(1)
sys.path.insert(0, str(script.parent))
for constant in constants.split():
    name, value = constant.split("=")
    module, _, name = name.rpartition(".")
    module = importlib.import_module(module or script.stem)
    assert hasattr(module, name), name
    setattr(module, name, ast.literal_eval(value))
importlib.import_module(script.stem).main()
"""


@pytest.fixture(scope="module")
def tiny(data, tmp_path_factory):
    """A few photos of each set, in its layout."""
    root = tmp_path_factory.mktemp("data")

    def take(paths):
        for path in paths:
            (root / path.relative_to(data)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, root / path.relative_to(data))

    for name in ("objects", "scenes15", "places"):
        for kind in sorted((data / name).iterdir())[:3]:
            take(sorted(kind.iterdir())[:6])
    for name, count in (("everyday", 30), ("signs", 18)):
        take(photos := sorted((data / name / "images").iterdir())[:count])
        header, *rows = csv.reader((data / name / "boxes.csv").read_text().splitlines())
        with (root / name / "boxes.csv").open("w", newline="") as file:
            names = {photo.name for photo in photos}
            csv.writer(file).writerows([header, *(row for row in rows if row[0] in names)])
    return root


def test_no_benchmark_is_left_out():
    programs = {
        path.relative_to(BENCHMARKS).with_suffix("").as_posix()
        for path in BENCHMARKS.rglob("*.py")
        if "\ndef main(" in path.read_text("utf-8")
    }
    assert programs - {"quality/text"} == set(RUNS)


@pytest.mark.parametrize("name", RUNS)
def test_a_benchmark_runs(name, tiny, tmp_path, require):
    if name == "speed/web":
        require(any(map(shutil.which, ("chromium", "google-chrome"))), "Chromium is not installed")
    arguments, constants, last = RUNS[name]
    arguments = [word.replace("DATA", str(tiny)) for word in arguments.split()]
    command = [sys.executable, "-c", LAUNCH, BENCHMARKS / f"{name}.py", constants, *arguments]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    assert last in done.stdout.rstrip().splitlines()[-1]
