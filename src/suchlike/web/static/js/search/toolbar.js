// Above the results: the count, the cut-off's control, the zoom switch, and ways to keep them.

import { address, hasSearch, hasSubject, revise } from "../core/address.js";
import { button } from "../widgets/controls.js";
import { h } from "../core/dom.js";
import { exportBoxes } from "../boxes/exporting.js";
import { conceptNamed, concepts } from "../core/library.js";
import { chooseLimits, limitsInWords } from "./limits.js";
import { hasUnsaved, saveConcept } from "./saving.js";
import { boxesOn, downloadList, search, strictness, where, wordsInUse, zoomLevel } from "./search.js";
import { previewSidecars } from "../concepts/sidecars.js";
import { follow } from "../core/signal.js";
import { reporting } from "../widgets/toast.js";
import { number } from "../core/words.js";

const STEP = 0.1;

function setStrictness(value) {
  revise({ strictness: Math.round(Math.min(Math.max(value, -1), 1) * 100) / 100 });
}

export const nudgeCutOff = (steps) => setStrictness(strictness() + steps * STEP);

export const toggleBoxes = () =>
  hasSubject(address.value) && revise({ boxes: !address.value.boxes });

export const toggleZoom = () => wordsInUse() || revise({ zoom: !zoomLevel() });

function writeSidecars() {
  const limits = limitsInWords().map(({ words }) => words);
  previewSidecars([address.value.concept], where(), limits);
}

function among({ searched, partial, unread, match_count: count }, total) {
  if (partial && searched < total) return `in ${number(searched)} of ${number(total)}`;
  const all = count ? `of ${number(searched)}` : `· ${number(searched)} searched`;
  return `${all}${wordsInUse() && !unread ? ", all read" : ""}`;
}

export class Toolbar {
  #count = h("strong");
  #among = h("span.quiet");
  #doubts = h("span.quiet.doubts");
  // It runs from fewer matches to more, which is against the direction of strictness.
  #slider = h("input", { type: "range", min: -1, max: 1, step: 0.05, "aria-label": "Cut-off" });
  #zoom = h("input.switch", { type: "checkbox", role: "switch", onchange: toggleZoom });
  #boxes = h("input.switch", { type: "checkbox", role: "switch", onchange: toggleBoxes });
  #export = button("Export boxes", exportBoxes, { kind: "tight", symbol: "box" });
  #save = button("Save", saveConcept, { kind: "primary", symbol: "concept", key: "S" });
  #saveWhat = this.#save.lastChild.appendChild(h("span.spare-words"));
  #sidecars = button("Write sidecars", writeSidecars, { symbol: "tag" });
  #limit = button("Filter", chooseLimits, { kind: "tight", symbol: "limit", key: "L" });
  #download = button("Download list", reporting(downloadList), {
    kind: "tight",
    symbol: "download",
    key: "D",
  });

  constructor(showCutOff) {
    this.#slider.onchange = () => setStrictness(-this.#slider.value);
    const count = { type: "button", onclick: showCutOff, title: "Go to the cut-off (C)" };
    const zoomHint = "Look closer at each photo, to find small things (Z)";
    this.element = h(
      ".toolbar",
      {},
      h("button.count", count, h("span", { role: "status" }, this.#count, " ", this.#among, " ", this.#doubts)),
      h("label.slider", { title: "Move the cut-off (− and +)" }, "Fewer", this.#slider, "More"),
      h(
        ".closer",
        {},
        h("label.zoom", { title: zoomHint }, this.#zoom, "Zoom"),
        h("label.zoom", { title: "Box and count each one in every match (B)" }, this.#boxes, "Boxes"),
      ),
      h(".keep", {}, this.#limit, this.#download, this.#export, this.#sidecars, this.#save),
    );
    follow([search, address, concepts], () => this.#render());
  }

  #render() {
    const { found, foundBy, total, busy, error, stoppedEarly } = search.value;
    const concept = conceptNamed(address.value.concept);
    const sought = hasSubject(address.value);
    this.element.hidden = !hasSearch(address.value);
    this.element.classList.toggle("busy", busy || search.value.improving);
    const summary = found?.summary ?? (busy ? "Searching" : "");
    const [, count, doubts] = summary.match(/^(.*?)(?:[;,] | (?=\()|$)(.*)$/s);
    this.#doubts.textContent = doubts;
    if (this.#count.textContent !== count) this.#count.textContent = count;
    this.#among.textContent = !found ? "" : sought ? among(found, total) : "newest first";
    if (!this.#slider.matches(":active")) this.#slider.value = -strictness();
    this.#zoom.parentNode.hidden = Boolean(wordsInUse()) || !sought;
    this.#slider.parentNode.hidden = !sought;
    this.#boxes.parentNode.hidden = !sought;
    this.#boxes.checked = address.value.boxes;
    this.#export.hidden = !boxesOn();
    this.#export.disabled = busy || !foundBy?.boxes || Boolean(error || stoppedEarly);
    this.#zoom.checked = Boolean(zoomLevel());
    this.#saveWhat.textContent = concept ? " changes" : " as concept";
    this.#save.hidden = !hasUnsaved();
    this.#sidecars.hidden = hasUnsaved() || !sought;
    this.#save.disabled = this.#download.disabled = !found;
  }
}
