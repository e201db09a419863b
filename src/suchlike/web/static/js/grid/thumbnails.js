// Loads thumbnails a few at a time, those in sight first.
//
// A browser opens six connections to a server. If thumbnails took them all, a search would wait
// behind slow photos, and a quick scroll would leave a long queue of ones no longer wanted.

const AT_ONCE = 4;
const REMEMBERED = 5000;
const LONGEST_PAUSE_MS = 500;

const waiting = new Map();
const loading = new Map();
const loaded = new Set();
const urgencies = new WeakMap();
let scheduled = false;
let pauses = 0;

/** `urgency` gives a number when asked, and the lowest goes first. */
export function load(image, url, urgency = () => 0) {
  urgencies.set(image, urgency);
  image.onload = image.onerror = ({ type }) => {
    if (loaded.size > REMEMBERED) loaded.clear();
    if (type === "load") loaded.add(url);
    image.dataset.state = type === "load" ? "loaded" : "failed";
    loading.delete(image);
    schedule();
  };
  if (loaded.has(url)) {
    image.dataset.state = "known";
    image.src = url;
  } else {
    waiting.set(image, { url, urgency });
    schedule();
  }
}

export function retryFailed() {
  for (const image of document.querySelectorAll(".thumbnail[data-state=failed][src]")) {
    if (waiting.has(image) || loading.has(image)) continue;
    load(image, image.getAttribute("src"), urgencies.get(image));
  }
}

export function abandon(image) {
  waiting.delete(image);
  if (loading.delete(image)) {
    image.onload = image.onerror = null;
    image.removeAttribute("src");
    schedule();
  }
}

/** Start no more until `work` is done, which so has the processor to itself. */
export async function giveWayTo(work) {
  pauses += 1;
  await Promise.race([work, new Promise((wake) => setTimeout(wake, LONGEST_PAUSE_MS))]);
  // By the next frame, tiles that the work made needless have gone.
  await new Promise(requestAnimationFrame);
  pauses -= 1;
  setTimeout(schedule);
}

function schedule() {
  if (!scheduled) queueMicrotask(start);
  scheduled = true;
}

function start() {
  scheduled = false;
  if (pauses) return;
  for (const image of waiting.keys()) if (!image.isConnected) waiting.delete(image);
  const queue = [...waiting].sort(([, a], [, b]) => a.urgency() - b.urgency());
  for (const [image, { url }] of queue.slice(0, Math.max(AT_ONCE - loading.size, 0))) {
    waiting.delete(image);
    loading.set(image, url);
    image.src = url;
  }
}
