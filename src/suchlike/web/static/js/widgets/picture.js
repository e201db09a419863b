// A thumbnail, and the boxes drawn over one.

import { h, svg } from "../core/dom.js";
import { load } from "../grid/thumbnails.js";

export function thumbnail(url, urgency) {
  const image = h("img.thumbnail", { alt: "", draggable: false, decoding: "async" });
  load(image, url, urgency);
  return image;
}

/** `fit` follows the picture underneath: "slice" if that is cropped, and "meet" if it is whole. */
export function boxesOver({ width, height }, boxes, fit = "slice") {
  const frame = { viewBox: `0 0 ${width} ${height}`, preserveAspectRatio: `xMidYMid ${fit}` };
  const outlines = boxes.map(([x, y, w, h]) => svg("rect", { x, y, width: w, height: h }));
  return svg("svg", { ...frame, class: "boxes", "aria-hidden": "true" }, outlines);
}
