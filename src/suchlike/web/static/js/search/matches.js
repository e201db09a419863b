// The Matches view: the ranking, with the cut-off as a line across it.

import { NO_LIMITS, address, canUndo, go, hasSearch, hasSubject, revise, undo } from "../core/address.js";
import { clearSearch, isRejected, withdrawWords } from "./answers.js";
import { blank, button } from "../widgets/controls.js";
import { h, refill } from "../core/dom.js";
import { pickFiles } from "./dropping.js";
import { GridInput } from "../grid/grid-input.js";
import { Grid } from "../grid/grid.js";
import { notes } from "./notes.js";
import { questions } from "./questions.js";
import { hasLimits } from "./limits.js";
import {
  agreeToDownload,
  hasMore,
  loadBest,
  loadCutOff,
  loadMore,
  runSearch,
  search,
} from "./search.js";
import { changes, follow } from "../core/signal.js";
import { Toolbar, nudgeCutOff } from "./toolbar.js";
import { bytes, chance, counted, fileName } from "../core/words.js";

const LINE_HEIGHT = 64;
const LOAD_AHEAD = 40;

const grid = new Grid("ranking", "Results, best first");
const cover = h(".cover");
const toolbar = new Toolbar(showCutOff);
const stage = h(".stage", {}, grid.element, cover);
const body = h(".body", {}, stage, questions.element);
const element = h("section.view.matches", { "aria-label": "Matches" }, toolbar.element, notes, body);

let shown = { found: null, rejected: "" };

// How far down the window the line is to stay, so that its buttons stay under the pointer.
let pinned = null;

const lineRow = () => grid.rows.find((row) => row.section?.isCutOff);

function nudgeInPlace(steps) {
  const down = lineRow().top - grid.offset;
  nudgeCutOff(steps);
  if (search.value.busy) pinned = down;
}

function cutOffLine(count) {
  const nudge = (label, symbol, steps) =>
    button(label, () => nudgeInPlace(steps), { kind: "small tight repeats", symbol, tabIndex: -1 });
  const words = count ? `${counted(count, "match", "matches")} above` : "No matches";
  return h(
    ".cut-off",
    {},
    h("span.pill", {}, h("strong", {}, "Cut-off"), words),
    h("span.rule"),
    count <= address.value.like.length && h("span.quiet.tip", {}, "Click any below that belong"),
    nudge("Fewer", "minus", 1),
    nudge("More", "plus", -1),
  );
}

function leftOut(count) {
  const back = button("Back to the best", showBest, { kind: "small", key: "Home", tabIndex: -1 });
  return [h("span.quiet", {}, `${counted(count, "better result")} before these`), back];
}

async function showBest() {
  if (search.value.found?.offset) await loadBest();
  grid.cursor = 0;
  grid.scrollTo(0);
}

function contentOf(found) {
  // Zoom and words give the matches and a few more. Any other search gives the top of one ranking.
  const hasLastMatch = found.offset + found.results.length >= found.match_count;
  const more = search.value.foundBy && hasLastMatch;
  const ranked = more ? [...found.results, ...found.near_misses] : found.results;
  const results = ranked.filter(({ photo }) => !isRejected(photo.id));
  const sections = [{ start: 0, height: 8 }];
  if (found.offset) sections.push({ start: 0, height: 48, heading: () => leftOut(found.offset) });
  const sought = hasSubject(address.value);
  if (sought && found.offset <= found.match_count && found.match_count <= found.offset + ranked.length) {
    const start = results.filter((result) => result.match).length;
    const heading = () => cutOffLine(found.match_count);
    sections.push({ start, height: LINE_HEIGHT, heading, isCutOff: true });
  }
  sections.push({ start: results.length, height: 24 });
  return {
    ids: results.map(({ photo }) => photo.id),
    widths: results.map(({ photo }) => photo.width),
    heights: results.map(({ photo }) => photo.height),
    sections,
    facts(position) {
      const { photo, match, example, box, time, probability, says, boxes, read } = results[position];
      const likelihood = says ?? (example || !sought ? null : chance(probability));
      const count = boxes && counted(boxes.length, "box", "boxes");
      const standing = !sought ? null : match ? "a match" : "below the cut-off";
      const guessed = read === false && !example && "a guess";
      const remark = [count, likelihood, guessed].filter(Boolean).join(" · ");
      const label = [fileName(photo.path), standing, remark].filter(Boolean).join(", ");
      const drawn = address.value.like.find((given) => given.photo === photo.id)?.box;
      return { ...photo, label, remark, below: !match, example, box: box ?? drawn, boxes, time };
    },
  };
}

async function scrollToLine(down) {
  const { found, busy } = search.value;
  if (found && !busy && !lineRow()) await loadCutOff();
  const line = lineRow();
  if (!line) return;
  grid.cursor = Math.min(line.start, grid.content.ids.length - 1);
  grid.scrollTo(line.top - down);
}

function showCutOff() {
  scrollToLine((grid.element.clientHeight - LINE_HEIGHT) / 2);
}

function coverOf({ found, error, toDownload, stoppedEarly }) {
  if (!hasSearch(address.value)) {
    return blank(
      "search",
      "Pick an example to begin",
      "Click any of your photos, drop or paste one from outside, or type words in the box above.",
      button("Go to Photos", () => go({ view: "photos" }), { kind: "primary" }),
      button("Explore", () => go({ view: "explore" })),
      button("Use a file", pickFiles),
    );
  }
  if (toDownload) {
    return blank(
      "download",
      "Searching by words needs one more model",
      `It is downloaded once from huggingface.co, and takes ${bytes(toDownload)}. ` +
        "Your photos and your words stay on this machine.",
      button(`Download ${bytes(toDownload)}`, agreeToDownload, { kind: "primary" }),
      button("Not now", () => (address.value.text ? withdrawWords() : clearSearch())),
    );
  }
  if (error && !found) {
    return blank("warning", "That search did not work", error, [
      button("Try again", runSearch, { kind: "primary" }),
      canUndo() && button("Undo the last change", undo),
      hasLimits() && button("Remove the filters", () => revise(NO_LIMITS)),
      button("Start a new search", clearSearch),
    ]);
  }
  if (!found && stoppedEarly) {
    const carryOn = button("Carry on", runSearch, { kind: "primary" });
    return blank("search", "Stopped before there were results", null, carryOn);
  }
  if (!found) return blank("wait", "Searching");
  if ((hasSubject(address.value) ? found.searched : found.match_count) || found.skipped.length) return null;
  if (hasLimits()) {
    const remove = button("Remove the filters", () => revise(NO_LIMITS), { kind: "primary" });
    return blank("limit", "No photo passes these filters", null, remove);
  }
  return blank("folder", "There are no photos to search yet", "Add a folder of photos first.", [
    button("Go to Folders", () => go({ view: "folders" }), { kind: "primary" }),
  ]);
}

const coverChanged = changes();

function render() {
  const { found, error, busy, improving, toDownload, stoppedEarly } = search.value;
  const rejected = JSON.stringify(address.value.not);
  if (found === shown.found && rejected === shown.rejected) grid.repaint();
  else if (found) grid.show(contentOf(found));
  else grid.clear();
  shown = { found, rejected };
  grid.element.setAttribute("aria-busy", busy || improving);
  const state = [hasSearch(address.value), hasLimits(), error, toDownload, stoppedEarly];
  if (coverChanged(state, found && [found.searched > 0, found.match_count > 0])) {
    refill(cover, coverOf(search.value));
  }
  if (pinned !== null && !busy) {
    const down = pinned;
    pinned = null;
    scrollToLine(down);
  }
}

grid.onDraw = () => {
  const nearEnd = () => hasMore() && grid.reach() + LOAD_AHEAD > grid.content.ids.length;
  if (nearEnd()) queueMicrotask(() => nearEnd() && loadMore());
};
follow([search, address], render);

// An example picked in another view starts at the top.
let before = address.value;
address.watch(() => {
  const { view, like } = address.value;
  if (before.view !== view && JSON.stringify(before.like) !== JSON.stringify(like)) {
    grid.cursor = 0;
    grid.scrollTo(0);
  }
  before = address.value;
});

export const matches = { element, grid, input: new GridInput(grid), showCutOff, showBest };
