// Runs the search that the address describes, again at each change.

import { address, hasSearch, hasSubject, limitsOf, revise, writeExample } from "../core/address.js";
import { download, finish, get, post, request, stop } from "../core/api.js";
import { mayUseBoxes } from "../boxes/model.js";
import { pressIsOver } from "../core/clicks.js";
import { filtersAsSent } from "./filters.js";
import { conceptNamed, concepts, isIndexing, library } from "../core/library.js";
import { Signal, changes } from "../core/signal.js";
import { giveWayTo } from "../grid/thumbnails.js";
import { retract } from "../widgets/toast.js";

const FIRST_RESULTS = 100;
const MOST_AT_ONCE = 1000;
const QUESTIONS = 8; // Those that are not on show are ready to follow an answer at once.
const ZOOM_REGIONS = 4;
const READING_STEPS = [0, 4, 8, 16]; // Photos to read before each better answer. The last repeats.
const DAY_MS = 86_400_000;
const QUICK_MS = 1500; // A search by words that is over by then, and reads nothing, gets no meter.

const STILL_LOOKING = "The search is not over. Wait, or choose “Stop and show”.";
const TOO_SOON = "That was stopped too soon for a list. Carry on first.";

const IDLE = {
  found: null, // The last results. They stay on show while newer ones are on their way.
  leftOut: [], // The examples that those could not use: {side, example, reason}.
  foundIn: null, // The library, as it was when they were asked for.
  foundBy: null, // {id, zoom} of the job that gave them, if a zoom or words did.
  total: 0, // The photos that there are to search. A zoom that was stopped has seen fewer.
  busy: false,
  running: null, // {stage, progress} of a job that takes a while.
  improving: false, // These results are a guess, and more photos are being read for the words.
  stoppedEarly: false,
  toDownload: 0, // The bytes of the model for words, until the user has agreed to them.
  error: null, // With `found`, those are the last results that could be had.
};

export const search = new Signal(IDLE);

// The stretch of the ranking that is asked for.
let offset = 0;
let top = FIRST_RESULTS;
let latest = 0;
let inFlight = Promise.resolve();
let job = null;
let halted = false;
let askedIn = null; // The library's edition at the last search, even one that failed.
let model = "unknown"; // Then "agreed" to or "here".

export const strictness = () =>
  address.value.strictness ?? conceptNamed(address.value.concept)?.strictness ?? 0;

export const wordsInUse = () => address.value.text ?? conceptNamed(address.value.concept)?.text;

/** These filters first read the photos that have not been read for them. */
const readsPixels = () => address.value.filters.some(([name]) => name === "says" || name === "blurry");

export const boxesOn = () => address.value.boxes && hasSubject(address.value);

/** Such a search looks at pixels, and gives all of its matches at once. */
export const looksCloser = () => Boolean(zoomLevel() || boxesOn());

/** The number of regions to look at, or 0. Words are about whole photos. */
export function zoomLevel(concept = address.value.concept) {
  const { zoom } = address.value;
  const saved = conceptNamed(concept)?.zoom ?? 0;
  if (wordsInUse() || !hasSubject(address.value)) return 0;
  return zoom === null ? saved : zoom ? saved || ZOOM_REGIONS : 0;
}

export const whyLeftOut = (side, example) =>
  search.value.leftOut.find(
    (one) => one.side === side && writeExample(one.example) === writeExample(example),
  )?.reason;

/** The search's limits, as the server takes them. */
export function where() {
  const { within, from, until, filters } = address.value;
  const dayAfter = until && new Date(Date.parse(until) + DAY_MS).toISOString().slice(0, 10);
  return { within, after: from, before: until < "9999" ? dayAfter : null, ...filtersAsSent(filters) };
}

export function query() {
  const { like, not, concept, text, strictness } = address.value;
  const sought = { examples: like, negatives: not, concept, text, strictness, lenient: true };
  return { ...(hasSubject(address.value) && sought), ...where() };
}

export function stopJob() {
  halted = true;
  if (job) stop(job);
}

export function agreeToDownload() {
  model = "agreed";
  runSearch();
}

/** The server cannot drop a request half way, so quick clicks wait, and only the last is sent. */
function send(body) {
  const reply = post("/search", body);
  inFlight = reply.catch(() => {});
  giveWayTo(inFlight);
  return reply.finally(pressIsOver);
}

export async function runSearch() {
  const turn = ++latest;
  const current = () => turn === latest;
  stopJob();
  [job, halted] = [null, false];
  retract(TOO_SOON);
  if (!hasSearch(address.value)) return search.set(IDLE);
  const asked = { ...query(), questions: hasSubject(address.value) ? QUESTIONS : 0 };
  const [zoom, words, foundIn] = [zoomLevel(), wordsInUse(), library.value];
  const boxes = boxesOn();
  askedIn = foundIn.edition;

  function outcome(found, foundBy) {
    const leftOut = found.left_out.map(({ negative, position, reason }) => ({
      side: negative ? "not" : "like",
      example: asked[negative ? "negatives" : "examples"][position],
      reason,
    }));
    const total = (foundBy?.zoom && search.value.total) || found.searched;
    return { found, leftOut, foundIn, foundBy, total };
  }

  async function runJob(body, stage, patience) {
    const [started, began] = [await send({ ...body, background: true }), performance.now()];
    if (!current()) return void stop(started);
    if (halted) stop(started);
    const found = await finish((job = started), (progress) => {
      const slow = progress || performance.now() - began >= patience;
      if (current() && slow) search.update({ running: { stage, progress } });
    }).finally(pressIsOver);
    if (!current()) return;
    job = null;
    const sawNothing = !found || (found.partial && !(boxes ? found.results.length : found.searched));
    const isStep = body.read !== undefined;
    const unsettled = !sawNothing && found.unread > 0 && (body.read === 0 || found.read > 0);
    const goesOn = isStep && unsettled && !found.partial;
    if (goesOn && halted) found.partial = true;
    const foundBy = isStep ? null : { id: started.id, zoom, boxes };
    const news = sawNothing ? { stoppedEarly: true } : outcome(found, foundBy);
    const running = goesOn && !halted ? search.value.running : null;
    search.update({ ...news, busy: false, running, improving: goesOn && !halted });
    if (words && found) model = "here";
  }

  /** The guess comes at once. Then the doubtful photos are read, a few before each new answer. */
  async function runSteps(...wait) {
    for (let step = 0; current() && (!step || search.value.improving); step++) {
      const read = READING_STEPS[step] ?? READING_STEPS.at(-1);
      if (step) wait = ["Improving the results", QUICK_MS];
      await runJob({ ...asked, offset, top, read }, ...wait);
    }
  }

  const afresh = { running: null, improving: false, stoppedEarly: false, toDownload: 0, error: null };
  search.update({ ...afresh, busy: true });
  try {
    await inFlight;
    const toDownload = words && model === "unknown" && (await get("/words")).download_bytes;
    if (!current()) return;
    if (toDownload) return search.set({ ...IDLE, toDownload });
    if (boxes) {
      // Until there are boxes, the plain results are shown.
      if (!words && !search.value.found) {
        const found = await send({ ...asked, offset, top });
        if (!current()) return;
        search.update(outcome(found, null));
      }
      if (!(await mayUseBoxes())) return current() && revise({ boxes: false });
      if (current()) await runJob({ ...asked, zoom, boxes }, "Getting ready to box", 0);
      return;
    }
    if (words) {
      const wait = model === "agreed" ? ["Downloading the model for words", 0] : ["Searching", QUICK_MS];
      return await runSteps(...wait);
    }
    if (readsPixels()) {
      const stretch = zoom ? { zoom } : { offset, top, read: 0 };
      return await runJob({ ...asked, ...stretch }, "Searching", QUICK_MS);
    }
    const before = search.value;
    if (!zoom || !before.foundBy?.zoom || before.foundIn.photos !== foundIn.photos) {
      const found = await send({ ...asked, offset, top });
      if (!current()) return;
      search.update({ ...outcome(found, null), busy: Boolean(zoom) });
    }
    if (zoom) await runJob({ ...asked, zoom }, "Starting to zoom", 0);
  } catch (error) {
    if (current()) search.update({ ...afresh, busy: false, error: error.message });
  } finally {
    if (current()) retract(STILL_LOOKING);
  }
}

export function hasMore() {
  const { found, busy, stoppedEarly, error } = search.value;
  if (!found || busy || error || stoppedEarly || found.partial || looksCloser()) return false;
  return offset + found.results.length === top;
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

/** `form` is "list" or "ids". */
export function allMatches(form) {
  const { foundBy, busy, stoppedEarly, error } = search.value;
  // Until a job has given results, `foundBy` is that of an earlier search.
  if (busy && (looksCloser() || wordsInUse() || readsPixels())) throw new Error(STILL_LOOKING);
  if (error) throw new Error(error);
  if (foundBy && stoppedEarly) throw new Error(TOO_SOON);
  return foundBy && !busy
    ? request("GET", `/search/${foundBy.id}/${form}`)
    : request("POST", `/search/${form}`, { body: { ...query(), read: 0 } });
}

export async function downloadList() {
  await download(await allMatches("list"), `${address.value.concept ?? "matches"}.csv`);
}

/** A search that is quick, and was not stopped, keeps up with the library once that is at rest. */
export const renewsItself = ({ found, stoppedEarly } = search.value) =>
  !(looksCloser() || found?.partial || stoppedEarly || isIndexing());

function renew() {
  const { found, error, busy, improving } = search.value;
  const { edition, settled } = library.value;
  const outdated = edition === settled && edition !== askedIn;
  if ((found || error) && !busy && !improving && outdated && renewsItself()) runSearch();
}

/** `inView` gives how far down the ranking the user is looking. */
export function watchSearch(inView) {
  const changed = changes();
  const subjectChanged = changes();
  let { view } = address.value;
  const check = () => {
    const { concept, text } = address.value;
    if (!changed(query(), zoomLevel(), boxesOn(), conceptNamed(concept))) return;
    const subject = [concept, text, hasSubject(address.value), limitsOf(address.value)];
    if (subjectChanged(subject)) search.set({ ...IDLE, busy: true });
    // A correction keeps the place in the results. A search from another view starts at the top.
    const { found } = search.value;
    if (found && view === "matches" && !looksCloser()) {
      loadStretch(found.offset, found.offset + inView() + FIRST_RESULTS);
    } else loadBest();
  };
  address.watch(() => {
    check();
    view = address.value.view;
  });
  concepts.watch(check);
  library.watch(renew);
  search.watch(() => queueMicrotask(renew));
  addEventListener("pagehide", stopJob);
  check();
}
