// Runs the search that the address describes, again at each change.

import { address, hasSearch } from "../core/address.js";
import { finish, post, request, stop } from "../core/api.js";
import { conceptNamed, concepts, library } from "../core/library.js";
import { Signal, changes } from "../core/signal.js";
import { giveWayTo } from "../grid/thumbnails.js";

const FIRST_RESULTS = 150;
const MOST_AT_ONCE = 1000;
const QUESTIONS = 3;
const ZOOM_REGIONS = 4;

const IDLE = {
  found: null, // The last results. They stay on show while newer ones are on their way.
  foundAmong: 0, // The library's count of photos when they were asked for.
  zoomJob: null, // The job that gave `found`, if a zoom did.
  busy: false,
  zooming: null, // {job, progress}
  zoomStopped: false,
  error: null,
};

export const search = new Signal(IDLE);

// The stretch of the ranking that is asked for.
let offset = 0;
let top = FIRST_RESULTS;
let latest = 0;
let inFlight = Promise.resolve();

export const strictness = () =>
  address.value.strictness ?? conceptNamed(address.value.concept)?.strictness ?? 0;

/** The number of regions to look at, or 0. */
export function zoomLevel(concept = address.value.concept) {
  const { zoom } = address.value;
  const saved = conceptNamed(concept)?.zoom ?? 0;
  return zoom === null ? saved : zoom ? saved || ZOOM_REGIONS : 0;
}

function query() {
  const { like, not, concept, strictness } = address.value;
  return { examples: like, negatives: not, concept, strictness };
}

export function stopZoom() {
  if (search.value.zooming) stop(search.value.zooming.job);
}

export async function runSearch() {
  const turn = ++latest;
  const current = () => turn === latest;
  stopZoom();
  if (!hasSearch(address.value)) return search.set(IDLE);
  const zoom = zoomLevel();
  const foundAmong = library.value.photos;
  search.update({ busy: true, zooming: null, zoomStopped: false, error: null });
  try {
    // The server cannot drop a search half way, so quick clicks wait, and only the last is sent.
    await inFlight;
    if (!current()) return;
    if (!zoom || !search.value.zoomJob) {
      const asked = post("/search", { ...query(), offset, top, questions: QUESTIONS });
      inFlight = asked.catch(() => {});
      giveWayTo(inFlight);
      const found = await asked;
      if (!current()) return;
      search.update({ found, foundAmong, zoomJob: null, busy: Boolean(zoom) });
    }
    if (!zoom) return;
    const started = post("/zoom", { ...query(), zoom, questions: QUESTIONS });
    inFlight = started.catch(() => {});
    const job = await started;
    if (!current()) return stop(job);
    const found = await finish(job, (progress) => {
      if (current()) search.update({ zooming: { job, progress } });
    });
    if (!current()) return;
    const sawNothing = !found || (found.partial && !found.searched);
    const outcome = sawNothing ? { zoomStopped: true } : { found, foundAmong, zoomJob: job };
    search.update({ ...outcome, busy: false, zooming: null });
  } catch (error) {
    if (current()) search.set({ ...IDLE, error: error.message });
  }
}

export function hasMore() {
  const { found, busy } = search.value;
  return Boolean(found) && !busy && !zoomLevel() && offset + found.results.length === top;
}

export function loadMore() {
  return loadStretch(offset, top + Math.min(top - offset, MOST_AT_ONCE));
}

function loadStretch(from, to) {
  [offset, top] = [from, to];
  return runSearch();
}

export const loadBest = () => loadStretch(0, FIRST_RESULTS);

/** A cut-off far down is fetched without all that lies above it, so that answers stay quick. */
export function loadCutOff() {
  const count = search.value.found.match_count;
  return loadStretch(count > MOST_AT_ONCE ? count - FIRST_RESULTS : 0, count + FIRST_RESULTS);
}

export async function downloadList() {
  const { zoomJob, busy, zoomStopped } = search.value;
  // Until a zoom has given results, `zoomJob` is that of an earlier search.
  if (zoomLevel() && busy) {
    throw new Error("Zoom is still looking. Wait, or choose “Stop and show”, and then download.");
  }
  if (zoomJob && zoomStopped) throw new Error("Zoom stopped too soon for a list. Zoom again first.");
  const response = await (zoomJob && zoomLevel()
    ? request("GET", `/zoom/${zoomJob.id}/list`)
    : request("POST", "/search/list", { body: query() }));
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await response.blob());
  link.download = `${address.value.concept ?? "matches"}.csv`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** `inView` gives how far down the ranking the user is looking. */
export function watchSearch(inView) {
  const changed = changes();
  const subjectChanged = changes();
  let { view } = address.value;
  const check = () => {
    const { concept } = address.value;
    if (!changed(query(), zoomLevel(), conceptNamed(concept))) return;
    if (subjectChanged(concept)) search.update({ found: null, zoomJob: null });
    // A correction keeps the place in the results. A search from another view starts at the top.
    const { found } = search.value;
    if (found && view === "matches" && !zoomLevel()) {
      loadStretch(found.offset, found.offset + inView() + FIRST_RESULTS);
    } else loadBest();
  };
  address.watch(() => {
    check();
    view = address.value.view;
  });
  concepts.watch(check);
  addEventListener("pagehide", stopZoom);
  check();
}
