// The rail of years beside the timeline, for jumping through time.

import { fill, h } from "../core/dom.js";
import { lastWhere } from "../grid/layout.js";
import { month } from "../core/words.js";

const LABEL_SPACING = 22;

export class Scrubber {
  #grid;
  #rows = null;
  #months = [];
  #years = h(".years", { "aria-hidden": "true" });
  #thumb = h(".thumb");
  #bubble = h(".bubble", { "aria-hidden": "true" });
  #pointing = false;
  #focusWanted = false;
  #offset = 0;
  #resting;

  constructor(grid) {
    this.#grid = grid;
    const role = { role: "slider", "aria-label": "Date", "aria-orientation": "vertical" };
    const parts = [this.#years, this.#thumb, this.#bubble];
    const element = (this.element = h(".scrubber", { ...role, tabIndex: 0 }, parts));
    element.onpointerdown = (event) => {
      element.setPointerCapture(event.pointerId);
      this.#point(event);
    };
    element.onpointermove = (event) => this.#point(event);
    element.onpointerleave = () => (this.#pointing = false);
    element.onkeydown = (event) => this.#key(event);
    new ResizeObserver(() => this.#label()).observe(element);
  }

  /** Take the keys, now or as soon as the photos have loaded. */
  focus() {
    this.#focusWanted = !this.#months.length;
    this.element.focus();
  }

  draw() {
    const grid = this.#grid;
    if (this.#rows !== grid.rows) {
      this.#rows = grid.rows;
      this.#months = grid.rows.filter((row) => row.section?.date);
      this.#label();
    }
    this.element.hidden = !grid.travel || !this.#months.length;
    if (this.#focusWanted && this.#months.length) this.focus();
    if (this.element.hidden) return;
    if (this.#offset !== (this.#offset = grid.offset)) {
      this.element.classList.add("moving");
      clearTimeout(this.#resting);
      this.#resting = setTimeout(() => this.element.classList.remove("moving"), 900);
    }
    const position = this.#monthAt(grid.offset);
    const share = grid.offset / grid.travel;
    this.#thumb.style.top = `${100 * share}%`;
    this.element.setAttribute("aria-valuemax", this.#months.length - 1);
    this.element.setAttribute("aria-valuenow", position);
    this.element.setAttribute("aria-valuetext", month(this.#months[position].section.date));
    if (!this.#pointing) this.#say(share);
  }

  #monthAt(offset) {
    return lastWhere(this.#months, (row) => row.top <= offset + 1);
  }

  #say(share) {
    const { date } = this.#months[this.#monthAt(share * this.#grid.travel)].section;
    this.#bubble.textContent = month(date);
    this.#bubble.style.top = `${100 * share}%`;
  }

  #label() {
    const height = this.element.clientHeight;
    const marks = [];
    let free = -Infinity;
    let labelled;
    for (const { top, section } of this.#months) {
      const y = Math.min(top / this.#grid.travel, 1) * height;
      const year = section.date.slice(0, 4);
      if (!(y >= free)) continue;
      const mark = year === labelled ? h(".dot") : h(".year", {}, year);
      mark.style.top = `${y}px`;
      marks.push(mark);
      free = y + (year === labelled ? LABEL_SPACING / 2 : LABEL_SPACING * 0.75);
      labelled = year;
    }
    fill(this.#years, marks);
  }

  #point(event) {
    const { top, height } = this.element.getBoundingClientRect();
    const share = Math.min(Math.max((event.clientY - top) / height, 0), 1);
    this.#pointing = true;
    this.#say(share);
    if (this.element.hasPointerCapture(event.pointerId)) {
      this.#grid.scrollTo(share * this.#grid.travel);
    }
  }

  #key(event) {
    const steps = { ArrowDown: 1, ArrowUp: -1, PageDown: 12, PageUp: -12, End: 1e6, Home: -1e6 };
    if (event.key === "Enter" || event.key === "Escape") this.#grid.element.focus();
    else if (event.key in steps) {
      const wanted = this.#monthAt(this.#grid.offset) + steps[event.key];
      this.#pointing = false;
      this.#grid.scrollTo(this.#months[Math.min(Math.max(wanted, 0), this.#months.length - 1)].top);
    } else return;
    event.preventDefault();
  }
}
