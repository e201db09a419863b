// A thumbnail, and the boxes drawn over one.

import { h, svg } from "./dom.js";
import { load } from "./thumbnails.js";

export function thumbnail(url, urgency) {
  const image = h("img.thumbnail", { alt: "", draggable: false, decoding: "async" });
  load(image, url, urgency);
  return image;
}

/** It is cropped to its element just as the thumbnail under it is. */
export function boxesOver({ width, height }, boxes) {
  const frame = { viewBox: `0 0 ${width} ${height}`, preserveAspectRatio: "xMidYMid slice" };
  const outlines = boxes.map(([x, y, w, h]) => svg("rect", { x, y, width: w, height: h }));
  return svg("svg", { ...frame, class: "boxes", "aria-hidden": "true" }, outlines);
}
