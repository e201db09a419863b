// The bar at the foot of the window, with what can be done to the selected photos.

import { address } from "../core/address.js";
import { button } from "../widgets/controls.js";
import { h, holdFocus } from "../core/dom.js";
import { copyTo, downloadZip, moveTo, moveToTrash } from "./files.js";
import { allMatches } from "../search/search.js";
import { endSelecting, select, selection } from "./selection.js";
import { follow } from "../core/signal.js";
import { tagPhotos } from "./tagging.js";
import { timeline } from "../photos/timeline.js";
import { reporting } from "../widgets/toast.js";
import { number } from "../core/words.js";

export const selectAll = reporting(async () => {
  const before = address.value;
  const ids = before.view === "matches" ? await (await allMatches("ids")).json() : null;
  if (address.value === before) select(ids ?? timeline.grid.content.ids);
});

const count = h("strong", { role: "status" });
const all = button("", selectAll, { kind: "small", key: "A", title: "Select all (A)" });
const act = (label, symbol, action) =>
  button(label, reporting(() => action([...selection.value])), { kind: "tight", symbol });
const actions = [
  act("Download as a zip", "download", downloadZip),
  act("Copy to", "copies", copyTo),
  act("Move to", "folder", moveTo),
  act("Tag", "tag", tagPhotos),
  act("Trash", "trash", moveToTrash),
];

export const selectionBar = h(
  "section.selection",
  { "aria-label": "Selected photos" },
  button("Stop selecting", endSelecting, { kind: "bare plain", symbol: "no", key: "Escape" }),
  count,
  all,
  h(".actions", {}, actions),
);

follow([selection], () => {
  const { view } = address.value;
  const size = selection.value?.size;
  const returnFocus = selectionBar.contains(document.activeElement) && holdFocus();
  selectionBar.hidden = !selection.value;
  count.textContent = size ? `${number(size)} selected` : "Choose photos";
  all.hidden = view !== "matches" && view !== "photos";
  all.lastChild.textContent = view === "matches" ? "Select all matches" : "Select all photos";
  for (const action of actions) action.disabled = !size;
  if (returnFocus && selectionBar.hidden) {
    document.activeElement.blur();
    returnFocus();
  }
});
