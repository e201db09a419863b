"""How quickly the web page answers, in Chromium: python benchmarks/speed/web.py [PHOTOS]

The library is synthetic, and no thumbnail comes from the cache. A click is timed twice: until the
page shows that it was taken, and until it shows the new ranking. With a folder of real photos, the
clicks are timed again while that folder is indexed with the real model.
"""

import argparse
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright
from synthetic import make_library

FRAMES = 180
CLICKS = 7
PACE_MS = 500  # A person's.
CROWD = 0.3  # The share of the photos that have the commonest subject.
BROWSERS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
    "--disable-gpu",
]

# From the click until the next frame has been painted, and until that of the new results has.
ARM = """() => {
  const grid = document.querySelector(".ranking");
  window.timing = new Promise((resolve) => addEventListener("click", (click) => {
    const painted = () => new Promise((done) =>
      requestAnimationFrame(() => setTimeout(() => done(performance.now() - click.timeStamp))));
    const first = painted();
    const watcher = new MutationObserver(() => {
      if (grid.ariaBusy !== "false" || !grid.querySelector(".tile")) return;
      watcher.disconnect();
      resolve(Promise.all([first, painted()]));
    });
    watcher.observe(grid, { attributeFilter: ["aria-busy"] });
  }, { once: true, capture: true }));
}"""
# The photo and the middle of each such element that the pointer can reach.
IN_SIGHT = """(selector) => [...document.querySelectorAll(selector)].flatMap((element) => {
  const { x, y, width, height } = element.getBoundingClientRect();
  const middle = [x + width / 2, y + height / 2];
  const photo = Number(element.closest("[data-photo]").dataset.photo);
  return element.contains(document.elementFromPoint(...middle)) ? [[photo, middle]] : [];
})"""
SCROLL = """async (frames) => {
  const grid = document.querySelector(".timeline");
  const frame = () => new Promise(requestAnimationFrame);
  grid.scrollTop = grid.scrollHeight / 2;
  const times = [];
  for (let step = 0, last = await frame(); step < frames; step++) {
    grid.scrollTop += 40;
    times.push(-last + (last = await frame()));
  }
  return times;
}"""


def write_pictures(folder):
    """Two-megapixel JPEGs, for the synthetic photos to link to."""
    for number in range(4):
        bands = [Image.effect_noise((40, 30), 60) for _ in "RGB"]
        Image.merge("RGB", bands).resize((1600, 1200)).save(path := folder / f"{number}.jpg")
        yield path


def timed_click(page, place):
    page.mouse.move(*place)
    page.evaluate(ARM)
    page.mouse.down()
    page.mouse.up()
    return page.evaluate("window.timing")


def clicks(page, subjects, searches, *, crowded=False):
    """Both times of each click: one in the timeline, then questions and results by turns."""

    def in_sight(selector):
        page.wait_for_timeout(PACE_MS)
        return [(subjects[photo - 1], place) for photo, place in page.evaluate(IN_SIGHT, selector)]

    times, counts = [], []
    for search in range(searches):
        page.locator(".timeline").evaluate(f"grid => grid.scrollTop = {search} * 9000")
        tiles = in_sight(".timeline .tile")
        sought, place = max(tiles, key=lambda tile: (tile[0] == 0) == crowded)
        times.append(timed_click(page, place))
        for step in range(1, CLICKS):
            if step % 2:
                subject, place = in_sight(".question .yes")[0]
                if subject != sought:
                    place = page.evaluate(IN_SIGHT, ".question .no")[0][1]
            else:
                tiles = in_sight(".ranking [aria-selected=false]")
                place = max(tiles, key=lambda tile: tile[0] == sought)[1]
            times.append(timed_click(page, place))
        counts.append(page.locator(".toolbar .count strong").inner_text())
        page.keyboard.press("x")
    print("The searches ended with", "; ".join(counts))
    return times


def report(what, times):
    high = statistics.quantiles(times, n=20, method="inclusive")[-1]
    print(f"{what:44}median {statistics.median(times):5.0f} ms, 95% within {high:5.0f} ms")


def report_clicks(when, times):
    report(f"Click to first paint{when}", [first for first, _ in times])
    report(f"Click to new results{when}", [ranked for _, ranked in times])


def measure(page, address, subjects, photos, searches):
    origin = address.partition("/?")[0]
    page.goto(address)
    page.locator(".timeline .tile").first.wait_for()
    print(f"{'Opening the page':44}{page.evaluate('performance.now()'):12.0f} ms")
    report("A frame, scrolling 2,400 px a second", page.evaluate(SCROLL, FRAMES))
    times = clicks(page, subjects, searches)
    print(f"{'The first click after a start':44}{times[0][1]:12.0f} ms")
    report_clicks("", times[1:])
    report_clicks(", many matches", clicks(page, subjects, -(-searches // 2), crowded=True))
    if photos is None:
        return
    job = page.request.post(f"{origin}/api/v1/index", data={"folder": str(photos)}).json()

    def follow():
        return page.request.get(f"{origin}/api/v1/jobs/{job['id']}").json()

    while (job := follow())["state"] in ("waiting", "running"):
        if job["progress"] and job["progress"]["total"] and job["progress"]["done"] > 10:
            break
        time.sleep(0.2)
    page.reload()
    page.locator(".timeline .tile").first.wait_for()
    times = clicks(page, subjects, searches // 2)
    if (job := follow())["state"] != "running":
        raise SystemExit(job["error"] or "Indexing ended too soon. Give a larger folder.")
    report_clicks(", while indexing", times)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", nargs="?", type=Path, help="a few thousand real photos")
    parser.add_argument("--count", type=int, default=100_000, help="synthetic photos")
    parser.add_argument("--searches", type=int, default=6, help="each of seven clicks")
    arguments = parser.parse_args()
    program = next(filter(None, map(shutil.which, BROWSERS)), None)
    if program is None:
        raise SystemExit("This needs Chromium on PATH.")
    with tempfile.TemporaryDirectory() as folder:
        library = Path(folder, "library")
        pictures = list(write_pictures(Path(folder)))
        subjects = make_library(library, arguments.count, pictures=pictures, crowd=CROWD)
        command = [sys.executable, "-m", "suchlike", "serve", "--library", library, "--port", "0"]
        command += ["--no-browser", "--no-refresh"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                address = server.stdout.readline().strip()
                with sync_playwright() as playwright:
                    browser = playwright.chromium.launch(executable_path=program, args=QUIET)
                    page = browser.new_page(viewport={"width": 1440, "height": 900})
                    photos = arguments.photos and arguments.photos.absolute()
                    measure(page, address, subjects, photos, arguments.searches)
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
