// Between the toolbar and the results: a zoom's progress, and advice about this search.

import { address } from "../core/address.js";
import { get, photoRoute } from "../core/api.js";
import { Meter, button, note } from "../widgets/controls.js";
import { openDialog } from "../widgets/dialog.js";
import { h, refill } from "../core/dom.js";
import { library } from "../core/library.js";
import { runSearch, search, stopZoom, zoomLevel } from "./search.js";
import { Signal, changes, follow } from "../core/signal.js";
import { skippedList } from "../widgets/lists.js";
import { toggleZoom } from "./toolbar.js";
import { advised, counted } from "../core/words.js";

const SMALL_SHARE = 0.1;

const meter = new Meter("Stop and show", stopZoom);
const advice = h(".advice");
export const notes = h(".notes", {}, meter.element, advice);

const hasSmallBox = new Signal(false);
const boxesChanged = changes();
follow([address], async () => {
  const boxed = () => address.value.like.filter((example) => example.box);
  const asked = boxed();
  if (!boxesChanged(asked)) return;
  const shares = asked.map(async ({ photo, box }) => {
    const { width, height } = await get(photoRoute(photo)).catch(() => ({}));
    return (box[2] * box[3]) / (width * height);
  });
  const small = (await Promise.all(shares)).some((share) => share < SMALL_SHARE);
  if (JSON.stringify(asked) === JSON.stringify(boxed())) hasSmallBox.set(small);
});

function showSkipped() {
  const body = skippedList(search.value.found.skipped);
  openDialog({ title: "Photos that could not be looked at", body, wide: true });
}

/** Each is [text, label of a button, what it does]. */
function currentAdvice() {
  const { found, foundAmong, zooming, zoomStopped } = search.value;
  if (!found) return [];
  const { photos } = library.value;
  const skipped = found.skipped.length;
  return [
    zoomStopped && ["Zoom stopped too soon to change these results.", "Zoom again", runSearch],
    found.partial &&
      !zooming && ["Zoom was stopped, so these are the results so far.", "Carry on", runSearch],
    hasSmallBox.value &&
      !zoomLevel() && ["Your box is small. Zoom finds small things.", "Turn on zoom", toggleZoom],
    foundAmong !== photos && ["The library has changed since this search.", "Update", runSearch],
    skipped && [`${counted(skipped, "photo")} could not be looked at.`, "See why", showSkipped],
    // A small box has its own line above, with a button.
    ...found.advice.filter(({ code }) => code !== "small-box").map((each) => [advised(each)]),
  ].filter(Boolean);
}

const adviceChanged = changes();
follow([search, library, hasSmallBox], () => {
  const { zooming } = search.value;
  meter.element.hidden = !zooming;
  if (zooming) meter.show(zooming.progress, "Starting to zoom");
  const items = currentAdvice();
  if (!adviceChanged(items)) return;
  const control = (label, action) => label && button(label, () => action(), { kind: "small" });
  refill(advice, items.map(([text, label, action]) => note(text, control(label, action))));
});
