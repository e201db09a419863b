// The large view of one photo or clip.

import { address, go, hasSubject, remembered, undo } from "../core/address.js";
import { addExamples, answer, exampleOf, isExample, isRejected, judgeBox } from "../search/answers.js";
import { get, photoRoute } from "../core/api.js";
import { BoxDrawing } from "./box-drawing.js";
import { button } from "../widgets/controls.js";
import { fill, h, holdFocus } from "../core/dom.js";
import { Instances } from "../boxes/instances.js";
import { showHelp } from "../frame/help.js";
import { drivesAway, library, pictureUrl, polled } from "../core/library.js";
import { breakable } from "../widgets/lists.js";
import { Player } from "./player.js";
import { boxesOver } from "../widgets/picture.js";
import { boxesOn, search } from "../search/search.js";
import { isSelected, select, selection } from "../acting/selection.js";
import { follow } from "../core/signal.js";
import { reporting, toast, toasts } from "../widgets/toast.js";
import { chance, clipTimes, fileName, isInside, moment, parentOf } from "../core/words.js";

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
let time = null; // The moment of a clip that is on show. With none, it is the middle.
let failure = null;
let leaving = false;
let adjusted = null; // The box whose place the one being drawn takes.
let returnFocus;

const title = h("bdi.name");
const details = h("span.details");
const folder = h("bdi.parent");
const verdict = h("span.verdict");
const hint = h("p.hint", { role: "status" });
const pictures = h(".pictures");
const outlines = h(".outlines");
const instances = new Instances(renderMarks);
const frame = h(".frame", {}, pictures, outlines, instances.element);
const player = new Player(frame, fail);
const drawing = new BoxDrawing(frame, renderControls);

const yes = button("Yes, this too", () => reply(true), { kind: "primary answers", symbol: "yes", key: "Y" });
const no = button("Not this", () => reply(false), { kind: "answers", symbol: "no", key: "N" });
const part = button("Box a part", beginBox, { kind: "tight", symbol: "box", key: "B" });
const play = button("Play", togglePlaying, { kind: "tight", symbol: "play", key: "P" });
const copy = button("Copy the path", reporting(copyPath), { kind: "bare plain", symbol: "copies" });
const useBox = button("Find this part", findBox, { kind: "primary", symbol: "search", key: "Enter" });
const dropBox = button("Cancel", () => drawing.reset(), { key: "Escape" });
const where = button("Show where", reporting(() => instances.toggle()), {
  kind: "tight",
  symbol: "place",
  key: "W",
});
const accept = button("Accept", () => judge(true), { kind: "primary", symbol: "yes", key: "Y" });
const reject = button("Reject", () => judge(false), { symbol: "no", key: "N" });
const adjust = button("Adjust", beginBox, { symbol: "edit", key: "B" });
const TURN = "bare turn repeats";
const previous = button("Previous", () => step(-1), { kind: `${TURN} back`, symbol: "previous" });
const next = button("Next", () => step(1), { kind: TURN, symbol: "next" });
const selected = h("input", { type: "checkbox", onchange: () => select([photo], selected.checked) });
const selecting = h("label.button.repeats", { title: "Select (Space)" }, selected, "Select");
const controls = [yes, no, play, part, where, accept, reject, adjust, selecting, useBox, dropBox];
const stage = h(".easel", {}, frame, previous, next);
const element = h(
  "dialog.viewer",
  { "aria-label": "Large view", tabIndex: -1 },
  h(
    "header",
    {},
    button("Close", close, { kind: "bare plain", symbol: "back", key: "Escape" }),
    h(".file", {}, title, h(".facts", {}, details, folder)),
    copy,
    verdict,
  ),
  stage,
  h("footer", {}, h(".actions", {}, controls), hint),
);

/** `among` has the ids to step through, in a view that has no grid. */
export function openViewer(wanted, among = []) {
  order = among;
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
  if (!found || address.value.view !== "matches" || !hasSubject(address.value)) return undefined;
  const all = [...found.results, ...found.near_misses, ...found.questions];
  return all.find((result) => result.photo.id === wanted);
}

function reply(isYes) {
  if (failure && !facts) return;
  const open = address.value.view === "matches" ? (neighbour(1) ?? null) : isYes ? null : photo;
  const result = resultOf(photo);
  const example = result ? exampleOf(result) : { photo };
  // A clip that has been paused is judged by that moment.
  const moved = player.time !== null || time !== (example.time ?? null);
  answer(moved ? { photo, time: player.time ?? time } : example, isYes, { open });
}

async function copyPath() {
  await navigator.clipboard.writeText(facts.path);
  toast("Copied the path.");
}

function togglePlaying() {
  if (facts?.duration == null) return;
  if (!player.isOpen) player.open(photo, time ?? 0);
  else player.toggle();
  renderMarks();
}

function beginBox() {
  if (player.isOpen) {
    player.pause();
    time = player.time ?? time;
    player.close();
    showPictures();
  }
  const { picked } = instances;
  instances.pick(null);
  drawing.begin(picked);
  adjusted = picked;
}

function judge(isRight) {
  const box = instances.picked;
  instances.pick(null);
  judgeBox(exampleOf({ photo: facts, box, time }), isRight, box);
}

function fail(message) {
  failure = message;
  renderMarks();
}

function findBox() {
  const example = { photo, box: drawing.box, time };
  if (!instances.isOn) return addExamples([example], { open: null });
  judgeBox(example, true, adjusted ?? example.box);
  drawing.reset();
}

function renderControls() {
  const boxing = Boolean(drawing.box);
  const judging = Boolean(instances.picked) && !boxing;
  if (!boxing) adjusted = null;
  const searching = hasSubject(address.value);
  const hadFocus = element.contains(document.activeElement) ? document.activeElement : null;
  yes.querySelector(".label").textContent = searching ? "Yes, this too" : "Find more like it";
  const culling = Boolean(selection.value) || address.value.view === "bursts";
  selecting.hidden = !culling || boxing || !facts?.path;
  selected.checked = isSelected(photo);
  yes.hidden = part.hidden = boxing || culling || judging;
  where.hidden = yes.hidden || !searching || !facts?.path || boxesOn();
  where.lastChild.textContent = instances.isOn ? "Hide the boxes" : "Show where";
  useBox.lastChild.textContent = instances.isOn ? "Use this box" : "Find this part";
  accept.hidden = reject.hidden = adjust.hidden = !judging;
  instances.element.hidden = boxing || player.isOpen;
  play.hidden = boxing || judging || facts?.duration == null || player.isOpen;
  // The clipboard is closed to a page that came unencrypted from another machine.
  copy.hidden = !facts?.path || !navigator.clipboard;
  no.hidden = yes.hidden || !searching;
  yes.disabled = no.disabled = part.disabled = Boolean(failure) && !facts;
  useBox.hidden = dropBox.hidden = !boxing;
  previous.hidden = boxing || neighbour(-1) === undefined;
  next.hidden = boxing || neighbour(1) === undefined;
  if (hadFocus?.matches("[hidden], [hidden] *, :disabled")) element.focus();
  hint.classList.toggle("problem", Boolean(failure));
  hint.textContent = failure ?? tip(boxing, judging, culling);
}

function tip(boxing, judging, culling) {
  if (boxing) return "Drag the box or its corners. Arrows move it, and Shift with arrows resizes it.";
  if (judging) return "Is this box right? Your answer teaches the search.";
  if (player.isOpen) return "Pause the clip to look for just that moment.";
  if (culling) return "Space selects the photo, and the arrows go to the next.";
  if (instances.isOn) return `${instances.status} Choose a box to judge it, or draw another.`;
  return "Drag a box around part of the photo to look for just that.";
}

function renderMarks() {
  instances.show(element.open ? facts : null);
  const result = resultOf(photo);
  const own = address.value.like.filter((e) => e.photo === photo && e.box).map((e) => e.box);
  const boxes = own.length || !result?.box ? own : [result.box];
  fill(outlines, facts && boxes.length > 0 && !player.isOpen && !instances.isOn && boxesOver(facts, boxes));
  const [kind, words] = isRejected(photo)
    ? ["rejected", "Not this"]
    : isExample(photo) || result?.example
      ? ["example", "Example"]
      : result?.match
        ? ["match", `Match · ${chance(result.probability)}`]
        : ["below", result ? `Below the cut-off · ${chance(result.probability)}` : ""];
  verdict.dataset.kind = kind;
  verdict.textContent = words;
  renderControls();
}

function empty() {
  for (const emptied of [pictures, title, details, folder]) fill(emptied);
}

async function load(wanted) {
  facts = failure = null;
  time = address.value.like.find((e) => e.photo === wanted)?.time ?? resultOf(wanted)?.time ?? null;
  player.close();
  drawing.reset(null);
  try {
    const loaded = await get(photoRoute(wanted));
    if (photo === wanted) show(loaded);
  } catch (error) {
    if (photo === wanted) showGone(error.message);
  }
}

/** The photo may have been changed, moved or deleted since, or have come back. */
async function reload(wanted) {
  const loaded = await get(photoRoute(wanted)).catch((error) => error);
  if (photo !== wanted) return;
  if (loaded instanceof Error) {
    if (loaded.status === 404 && facts) showGone(loaded.message);
  } else if (JSON.stringify(loaded) !== JSON.stringify(facts)) show(loaded);
}

function showGone(message) {
  facts = null;
  player.close();
  drawing.reset(null);
  empty();
  fail(message);
}

function whyUnreadable() {
  const drive = drivesAway().find(({ path }) => facts?.path && isInside(facts.path, path));
  return drive
    ? `The drive with ${drive.path} is away. Plug it in.`
    : "The file cannot be read now. It may have been moved or deleted.";
}

function show(loaded) {
  facts = loaded;
  failure = facts.readable === false ? whyUnreadable() : null;
  const { path, taken, width, height, duration } = facts;
  title.textContent = path ? fileName(path) : "From outside the library";
  const when = taken && moment(taken) + (DATE_SOURCES[facts.taken_from] ?? "");
  const clip = duration != null && clipTimes(duration, time);
  details.textContent = [when, `${width} × ${height}`, clip].filter(Boolean).join(" · ");
  fill(folder, path && breakable(parentOf(path)));
  frame.style.setProperty("--aspect", width / height);
  frame.style.setProperty("--widest", `${4 * width}px`);
  showPictures();
  drawing.reset(facts);
  renderMarks();
}

function showPictures() {
  const large = h("img", { alt: title.textContent, draggable: false });
  large.onerror = () => {
    if (large.isConnected) fail(whyUnreadable());
  };
  large.onload = () => large.isConnected && fetchAhead();
  const picture = { version: facts.version, time };
  large.src = pictureUrl(photo, { ...picture, size: "large" });
  const unfinished = pictures.lastChild;
  if (unfinished && !unfinished.complete) unfinished.removeAttribute("src");
  fill(pictures, h("img", { src: pictureUrl(photo, picture), alt: "", draggable: false }), large);
}

function fetchAhead() {
  const ahead = photo === null ? undefined : neighbour(1);
  const position = grid()?.content.ids.indexOf(ahead) ?? -1;
  if (position < 0) return;
  const { version, time } = grid().content.facts(position);
  new Image().src = pictureUrl(ahead, { version, time, size: "large" });
}

function render() {
  const { open } = address.value;
  if (open === null || !library.value.folders) {
    if (element.open) dismiss();
    return;
  }
  if (!element.open) {
    empty();
    returnFocus = holdFocus();
    element.showModal();
    element.focus();
  }
  if (photo !== (photo = open)) load(open);
  // After a reload, the photo is open before the results are there.
  const best = resultOf(photo)?.time ?? null;
  if (time === null && best !== null && !player.isOpen && !drawing.box) {
    time = best;
    if (facts) show(facts);
  }
  renderMarks();
}

function dismiss() {
  player.close();
  element.close();
  returnFocus();
  if (element.contains(toasts)) document.body.append(toasts);
  const position = grid()?.content.ids.indexOf(photo) ?? -1;
  if (position >= 0 && !isExample(photo)) grid().moveCursor(position);
  instances.show(null);
  [photo, order, leaving] = [null, [], false];
}

function onKey(event) {
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const modified = event.ctrlKey || event.metaKey || event.altKey;
  const onButton = event.target.matches("button");
  if (event.target.matches("video") && key.startsWith("Arrow")) return; // There they seek.
  const whileBoxing = { Escape: () => drawing.reset(), Enter: !onButton && findBox, y: findBox };
  const whileJudging = {
    Escape: () => instances.pick(null),
    y: () => judge(true),
    n: () => judge(false),
    b: beginBox,
  };
  const otherwise = {
    Escape: close,
    ArrowLeft: () => step(-1),
    ArrowRight: () => step(1),
    " ": !event.target.matches("button, input") && !selecting.hidden && (() => selected.click()),
    y: !yes.hidden && (() => reply(true)),
    n: !yes.hidden && (() => reply(false)),
    b: beginBox,
    p: togglePlaying,
    w: !where.hidden && (() => where.click()),
    u: undo,
    "?": showHelp,
  };
  const actions = drawing.box ? whileBoxing : instances.picked ? whileJudging : otherwise;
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
    const distance = touched === null || drawing.box || player.isOpen ? 0 : event.clientX - touched;
    if (Math.abs(distance) > SWIPE_PIXELS) step(-Math.sign(distance));
  };
  document.body.append(element);
  follow([address, search, library, selection], render);
  polled.watch(() => photo !== null && (facts || failure) && reload(photo));
}

/** The grid has new photos, which may give the open one its neighbours. */
export function refreshViewer() {
  if (element.open) renderControls();
}
