// A thumbnail, and the boxes drawn over one.

import { h, svg } from "../core/dom.js";
import { load } from "../grid/thumbnails.js";
import { clipTimes } from "../core/words.js";
import { icon } from "./icons.js";
import { pictureUrl } from "../core/library.js";

export function thumbnail(url, urgency) {
  const image = h("img.thumbnail", { alt: "", draggable: false, decoding: "async" });
  if (url) load(image, url, urgency);
  return image;
}

/** Of a photo as the server describes it. A clip is shown at `time`, or else at its middle. */
export const thumbnailOf = ({ id, version }, time) => thumbnail(pictureUrl(id, { version, time }));

export function clipMark(duration, time = null) {
  return duration == null ? null : h("span.clip", {}, icon("play"), clipTimes(duration, time));
}

/** `fit` follows the picture underneath: "slice" if that is cropped, and "meet" if it is whole. */
export function boxesOver({ width, height }, boxes, fit = "slice") {
  const frame = { viewBox: `0 0 ${width} ${height}`, preserveAspectRatio: `xMidYMid ${fit}` };
  const outlines = boxes.map(([x, y, w, h]) => svg("rect", { x, y, width: w, height: h }));
  return svg("svg", { ...frame, class: "boxes", "aria-hidden": "true" }, outlines);
}
