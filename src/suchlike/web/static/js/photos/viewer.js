// The large view of one photo.

import { address, go, hasSearch, remembered, undo } from "../core/address.js";
import { addExamples, answer, isExample, isRejected } from "../search/answers.js";
import { get, photoRoute } from "../core/api.js";
import { BoxDrawing } from "./box-drawing.js";
import { button } from "../widgets/controls.js";
import { fill, h } from "../core/dom.js";
import { showHelp } from "../frame/help.js";
import { library, pictureUrl } from "../core/library.js";
import { boxesOver } from "../widgets/picture.js";
import { search } from "../search/search.js";
import { follow } from "../core/signal.js";
import { toasts } from "../widgets/toast.js";
import { fileName, moment, parentOf } from "../core/words.js";

const DATE_SOURCES = {
  sidecar: ", by its sidecar",
  embedded: ", by its own metadata",
  takeout: ", by Google Takeout",
  name: ", by its name",
  file: ", by its file's time",
};

const SWIPE_PIXELS = 50;

let grid = () => null;
// The grid's order when the viewer opened. Answers reorder the results, but not this.
let order = [];
let photo = null;
let facts = null;
let failure = null;
let leaving = false;

const title = h("bdi.name");
const details = h("span.details");
const verdict = h("span.verdict");
const hint = h("p.hint", { role: "status" });
const pictures = h(".pictures");
const outlines = h(".outlines");
const frame = h(".frame", {}, pictures, outlines);
const drawing = new BoxDrawing(frame, renderControls);

const yes = button("Yes, this too", () => reply(true), { kind: "primary", symbol: "yes", key: "Y" });
const no = button("Not this", () => reply(false), { symbol: "no", key: "N" });
const part = button("Box a part", () => drawing.begin(), { kind: "tight", symbol: "box", key: "B" });
const useBox = button("Find this part", findBox, { kind: "primary", symbol: "search", key: "Enter" });
const dropBox = button("Cancel", () => drawing.reset(), { key: "Escape" });
const previous = button("Previous", () => step(-1), { kind: "bare turn back", symbol: "previous" });
const next = button("Next", () => step(1), { kind: "bare turn", symbol: "next" });
const stage = h(".easel", {}, frame, previous, next);
const element = h(
  "dialog.viewer",
  { "aria-label": "Large view", tabIndex: -1 },
  h(
    "header",
    {},
    button("Close", close, { kind: "bare plain", symbol: "back", key: "Escape" }),
    h(".file", {}, title, details),
    verdict,
  ),
  stage,
  h("footer", {}, h(".actions", {}, yes, no, part, useBox, dropBox), hint),
);

export function openViewer(wanted) {
  go({ open: wanted }, { keep: { opened: true } });
}

function close() {
  if (leaving) return;
  // Going back keeps the history free of a step that only reopens the photo.
  leaving = Boolean(remembered().opened);
  if (leaving) history.back();
  else go({ open: null }, { replace: true });
}

function neighbour(steps) {
  if (!order.includes(photo)) order = grid()?.content.ids ?? [];
  const position = order.indexOf(photo);
  return position < 0 ? undefined : order[position + steps];
}

function step(steps) {
  const open = neighbour(steps);
  if (open !== undefined) go({ open }, { replace: true, keep: { opened: remembered().opened } });
}

function resultOf(wanted) {
  const { found } = search.value;
  if (!found || address.value.view !== "matches") return undefined;
  const all = [...found.results, ...found.near_misses, ...found.questions];
  return all.find((result) => result.photo.id === wanted);
}

function reply(isYes) {
  const open = address.value.view === "matches" ? (neighbour(1) ?? null) : isYes ? null : photo;
  answer({ photo, box: resultOf(photo)?.box }, isYes, { open });
}

function findBox() {
  addExamples([{ photo, box: drawing.box }], { open: null });
}

function renderControls() {
  const boxing = Boolean(drawing.box);
  const searching = hasSearch(address.value);
  const hadFocus = element.contains(document.activeElement) && document.activeElement;
  yes.querySelector(".label").textContent = searching ? "Yes, this too" : "Find more like it";
  yes.hidden = part.hidden = boxing;
  no.hidden = boxing || !searching;
  useBox.hidden = dropBox.hidden = !boxing;
  previous.hidden = boxing || neighbour(-1) === undefined;
  next.hidden = boxing || neighbour(1) === undefined;
  if (hadFocus?.hidden) element.focus();
  hint.classList.toggle("problem", Boolean(failure));
  hint.textContent =
    failure ??
    (boxing
      ? "Drag to draw it again. Arrows move the box, and Shift with arrows resizes it."
      : "Drag a box around part of the photo to look for just that.");
}

function renderMarks() {
  const result = resultOf(photo);
  const own = address.value.like.filter((e) => e.photo === photo && e.box).map((e) => e.box);
  const boxes = own.length || !result?.box ? own : [result.box];
  fill(outlines, facts && boxes.length > 0 && boxesOver(facts, boxes));
  const [kind, words] = isRejected(photo)
    ? ["rejected", "Not this"]
    : isExample(photo) || result?.example
      ? ["example", "Example"]
      : result?.match
        ? ["match", "Match"]
        : ["below", result ? "Below the cut-off" : ""];
  verdict.dataset.kind = kind;
  verdict.textContent = words;
  renderControls();
}

async function load(wanted) {
  facts = failure = null;
  drawing.reset(null);
  const fail = (message) => {
    if (photo !== wanted) return;
    failure = message;
    renderControls();
  };
  try {
    const loaded = await get(photoRoute(wanted));
    if (photo !== wanted) return;
    facts = loaded;
  } catch (error) {
    if (photo === wanted) for (const emptied of [pictures, title, details]) fill(emptied);
    return fail(error.message);
  }
  const { path, taken, width, height } = facts;
  title.textContent = path ? fileName(path) : "From outside the library";
  const when = taken && moment(taken) + (DATE_SOURCES[facts.taken_from] ?? "");
  const parts = [when, `${width} × ${height}`, path && parentOf(path)];
  details.textContent = parts.filter(Boolean).join("  ·  ");
  frame.style.setProperty("--aspect", width / height);
  frame.style.setProperty("--widest", `${4 * width}px`);
  const large = h("img", { alt: title.textContent, draggable: false });
  large.onerror = () => fail("The file cannot be read now. If its drive is unplugged, plug it in.");
  large.onload = () => {
    const ahead = photo === wanted ? neighbour(1) : undefined;
    if (ahead !== undefined) new Image().src = pictureUrl(ahead, { size: "large" });
  };
  large.src = pictureUrl(wanted, { size: "large" });
  const unfinished = pictures.lastChild;
  if (unfinished && !unfinished.complete) unfinished.removeAttribute("src");
  fill(pictures, h("img", { src: pictureUrl(wanted), alt: "", draggable: false }), large);
  drawing.reset(facts);
  renderMarks();
}

function render() {
  const { open } = address.value;
  if (open === null || !library.value.folders) {
    if (element.open) dismiss();
    return;
  }
  if (!element.open) {
    for (const emptied of [pictures, title, details]) fill(emptied);
    element.showModal();
    element.focus();
  }
  if (photo !== (photo = open)) load(open);
  renderMarks();
}

function dismiss() {
  element.close();
  if (element.contains(toasts)) document.body.append(toasts);
  const position = grid()?.content.ids.indexOf(photo) ?? -1;
  if (position >= 0 && !isExample(photo)) grid().moveCursor(position);
  [photo, order, leaving] = [null, [], false];
}

function onKey(event) {
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const modified = event.ctrlKey || event.metaKey || event.altKey;
  const onButton = event.target.matches("button");
  const actions = drawing.box
    ? { Escape: () => drawing.reset(), Enter: !onButton && findBox, y: findBox }
    : {
        Escape: close,
        ArrowLeft: () => step(-1),
        ArrowRight: () => step(1),
        y: () => reply(true),
        n: () => reply(false),
        b: () => drawing.begin(),
        u: undo,
        "?": showHelp,
      };
  if (modified) {
    if (key !== "z" || event.altKey || event.shiftKey) return;
    undo();
  } else if (actions[key]) {
    if (!event.repeat || key.startsWith("Arrow")) actions[key]();
  } else if (!drawing.key(event)) return;
  event.preventDefault();
}

/** `currentGrid` gives the grid that the arrows step through, if the view has one. */
export function installViewer(currentGrid) {
  grid = currentGrid;
  element.onkeydown = onKey;
  element.oncancel = (event) => {
    event.preventDefault();
    close();
  };
  let touched = null;
  stage.onpointerdown = (event) => (touched = event.pointerType === "touch" ? event.clientX : null);
  stage.onpointerup = (event) => {
    const distance = touched === null || drawing.box ? 0 : event.clientX - touched;
    if (Math.abs(distance) > SWIPE_PIXELS) step(-Math.sign(distance));
  };
  document.body.append(element);
  follow([address, search, library], render);
}

/** The grid has new photos, which may give the open one its neighbours. */
export function refreshViewer() {
  if (element.open) renderControls();
}
