import os
import shutil
import threading
from contextlib import ExitStack, contextmanager

import httpx
import pytest
from clips import shots, write_clip
from fakes import FakeEncoder, picture, write_photos
from playwright.sync_api import expect, sync_playwright

from suchlike.web.server import Server

PATIENCE = 90  # Seconds. Only a failing test waits this long.
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
    "--disable-gpu",
]


class GatedEncoder(FakeEncoder):
    """After `hold(n)` it encodes n more pictures, and then waits for `release()`."""

    def __init__(self):
        super().__init__()
        self.waiting = threading.Event()
        self._open = threading.Event()
        self._limit = float("inf")

    def hold(self, after=0):
        self._open.clear()
        self._limit = len(self.seen) + after

    def release(self):
        self._open.set()

    def encode_patches(self, pictures):
        if len(self.seen) >= self._limit:
            self.waiting.set()
            assert self._open.wait(PATIENCE)
        return super().encode_patches(pictures)


class Api(httpx.Client):
    """A script's view of the server."""

    def __init__(self, access):
        headers = {"Authorization": f"Bearer {access.token}"}
        url = f"{access.origin}/api/v1"
        super().__init__(
            base_url=url, headers=headers, timeout=PATIENCE, trust_env=False, verify=False
        )

    def read(self, route, **query):
        return self.get(route, params=query).raise_for_status().json()

    def send_json(self, route, **body):
        return self.post(route, json=body).raise_for_status().json()

    def end_of(self, job):
        return self.read(f"/jobs/{job['id']}", wait=60)

    def result(self, route, **body):
        job = self.end_of(self.send_json(route, **body))
        assert job["state"] == "done", job
        return job["result"]


@pytest.fixture
def encoder():
    return GatedEncoder()


@pytest.fixture
def id_of(library):
    return lambda path: next(photo.id for photo in library.photos() if photo.path == path)


@pytest.fixture
def ids(library, photos):
    """Index the photos, each colour taken in a year of its own, and give their ids by colour."""
    for year, paths in enumerate(photos.values()):
        for day, path in enumerate(paths):
            moment = 1_420_500_000 + year * 31_557_600 + day * 86_400
            os.utime(path, (moment, moment))
    library.index(photos["red"][0].parents[1])
    by_path = {photo.path: photo.id for photo in library.photos()}
    return {colour: [by_path[path] for path in paths] for colour, paths in photos.items()}


@pytest.fixture
def few_ids(library, id_of, tmp_path):
    """Like `ids`, but few enough for a zoom to be quick."""
    photos = write_photos(tmp_path / "few", 3, ["red", "blue"])
    library.index(tmp_path / "few")
    return {colour: list(map(id_of, paths)) for colour, paths in photos.items()}


@pytest.fixture
def trashed(monkeypatch, tmp_path):
    """A trash of the test's own. Gives the paths that were sent there."""
    paths = []

    def send(path):
        paths.append(path)
        path.rename(tmp_path / f"trashed-{len(paths)}")

    monkeypatch.setattr("send2trash.send2trash", send)
    return paths


@pytest.fixture
def copies(library, id_of, tmp_path):
    """Two photos that have a copy each, and one that has none: their ids by their files' names."""
    folder = tmp_path / "twice"
    folder.mkdir()
    for name, colour in (("a", "red"), ("b", "blue"), ("single", "green")):
        picture(colour).save(folder / f"{name}.jpg")
    for name in "ab":
        shutil.copy2(folder / f"{name}.jpg", folder / f"{name} copy.jpg")
    library.index(folder)
    return {path.stem: id_of(path) for path in folder.iterdir()}


@pytest.fixture
def clip(library, id_of, few_ids, tmp_path):
    """The id of a clip that is green for four seconds, and then blue for two."""
    frames = shots((picture("green"), 4), (picture("blue", 50), 2))
    path = write_clip(tmp_path / "few/clip.webm", frames, "libvpx")
    library.index(path.parent, videos=True)
    return id_of(path)


@pytest.fixture
def serve(library, encoder):
    """Start a server on loopback, until the test ends."""

    @contextmanager
    def running(**options):
        with Server(library, **options) as server:
            thread = threading.Thread(target=server.run)
            thread.start()
            try:
                yield server
            finally:
                encoder.release()
                server.stop()
                thread.join()

    with ExitStack() as stack:
        yield lambda **options: stack.enter_context(running(**options))


@pytest.fixture
def server(serve):
    return serve()


@pytest.fixture
def connect():
    with ExitStack() as stack:
        yield lambda server: stack.enter_context(Api(server.access))


@pytest.fixture
def api(server, connect):
    return connect(server)


# Playwright keeps an event loop running in this thread, so it must end with each module.
@pytest.fixture(scope="module")
def browser(require):
    names = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
    program = next(filter(None, map(shutil.which, names)), None)
    require(program, "no Chromium on PATH, so the web page is not tested in a browser")
    expect.set_options(timeout=PATIENCE * 1000)
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=program, args=QUIET)
        yield launched
        launched.close()


@pytest.fixture(scope="module")
def window(browser):
    """Tests share it, as a new tab costs far less. Each has a port, so an origin, of its own."""
    context = browser.new_context(locale="en-GB", reduced_motion="reduce")
    context.new_page()
    return context


@pytest.fixture
def visit(browser, window, server):
    """Open the page. The test fails on a console error, which any outside request would be."""
    faults, pages = [], []

    def open_page(state="", tolerate=None, size=(1200, 800), **device):
        page = browser.new_page(**device) if device else window.new_page()
        page.set_viewport_size({"width": size[0], "height": size[1]})
        page.set_default_timeout(PATIENCE * 1000)
        pages.append(page)

        def on_console(message):
            if message.type in ("error", "warning") and not (tolerate and tolerate in message.text):
                faults.append(f"{message.text} {message.location['url']}")

        page.on("console", on_console)
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.goto(server.access.address + state)
        return page

    yield open_page
    seen = list(faults)
    for page in pages:
        page.close()
    assert seen == []
