// A thumbnail, and the boxes drawn over one.

import { h, svg } from "../core/dom.js";
import { load } from "../grid/thumbnails.js";
import { clock } from "../core/words.js";
import { icon } from "./icons.js";
import { pictureUrl } from "../core/library.js";

export function thumbnail(url, urgency) {
  const image = h("img.thumbnail", { alt: "", draggable: false, decoding: "async" });
  if (url) load(image, url, urgency);
  return image;
}

/** Of a photo as the server describes it. A clip is shown at `time`, or else at its middle. */
export const thumbnailOf = ({ id, version }, time) => thumbnail(pictureUrl(id, { version, time }));

/** Marks a clip, with its length, and before that the moment on show if one was chosen. */
export function clipMark(duration, time = null) {
  if (duration == null) return null;
  const length = clock(Math.max(Math.round(duration), 1));
  return h("span.clip", {}, icon("play"), time === null ? length : `${clock(time)} / ${length}`);
}

/** `fit` follows the picture underneath: "slice" if that is cropped, and "meet" if it is whole. */
export function boxesOver({ width, height }, boxes, fit = "slice") {
  const frame = { viewBox: `0 0 ${width} ${height}`, preserveAspectRatio: `xMidYMid ${fit}` };
  const outlines = boxes.map(([x, y, w, h]) => svg("rect", { x, y, width: w, height: h }));
  return svg("svg", { ...frame, class: "boxes", "aria-hidden": "true" }, outlines);
}
