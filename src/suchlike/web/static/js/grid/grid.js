// A justified grid of any length. Only the rows near the window exist as elements.

import { h } from "../core/dom.js";
import { cellsOf, lastWhere, layOut } from "./layout.js";
import { Tile } from "./tile.js";

// Browsers cap an element's height, Firefox at 17 million pixels. Past this, scrolling is geared.
const TALLEST = 8_000_000;
const BEYOND_WINDOW = 360;

const NOTHING = { ids: [], widths: [], heights: [], sections: [] };

export class Grid {
  content = NOTHING;
  rows = [];
  height = 0;
  /** The position of the photo that the keyboard is on. */
  cursor = 0;
  /** How far the window's top is down the whole grid, in pixels. */
  offset = 0;
  onDraw = () => {};

  #name;
  #width = 0;
  #window = 0;
  #scrollTop = 0;
  #wanted = null;
  #tiles = new Map();
  #headings = new Map();
  #layer = h(".layer");
  #sheet = h(".sheet", {}, this.#layer);

  constructor(name, label) {
    this.#name = name;
    const properties = { role: "listbox", "aria-label": label, "aria-multiselectable": "true" };
    this.element = h(`.grid.${name}`, { ...properties, tabIndex: 0 }, this.#sheet);
    this.element.addEventListener("scroll", () => this.#scrolled(), { passive: true });
    new ResizeObserver(() => this.#resized()).observe(this.element);
  }

  /**
   * `content` has the columns `ids`, `widths` and `heights`, `facts(position)` for its tiles, and
   * `sections`, each {start, height, heading()}. The window stays where it is unless `at` gives
   * the position of a photo to bring to the top.
   */
  show(content, at = null) {
    for (const heading of this.#headings.values()) heading.remove();
    this.#headings.clear();
    this.content = content;
    this.cursor = Math.max(Math.min(this.cursor, content.ids.length - 1), 0);
    this.#wanted = at;
    this.#arrange();
  }

  clear() {
    this.cursor = 0;
    this.show(NOTHING, { position: 0, shift: -Infinity });
  }

  /** The first photo in the window, and how far the window's top is below that photo's. */
  place() {
    if (this.#wanted) return this.#wanted;
    const row = this.rows[this.#rowAt(this.offset)];
    const position = Math.max(Math.min(row?.start ?? 0, this.content.ids.length - 1), 0);
    return { position, shift: this.offset - (this.rowOf(position)?.top ?? 0) };
  }

  /** The position just past the last photo in the window. */
  reach() {
    return this.rows[this.#rowAt(this.offset + this.#window)]?.end ?? 0;
  }

  get travel() {
    return Math.max(this.height - this.#window, 0);
  }

  rowOf(position) {
    return this.rows[lastWhere(this.rows, (row) => row.start <= position)];
  }

  scrollTo(offset) {
    this.offset = Math.min(Math.max(offset, 0), this.travel);
    this.element.scrollTop = this.offset / this.#gearing();
    this.#scrollTop = this.element.scrollTop;
    this.draw();
  }

  moveCursor(position) {
    if (!this.content.ids.length) return;
    this.cursor = Math.min(Math.max(position, 0), this.content.ids.length - 1);
    const row = this.rowOf(this.cursor);
    if (!row) return;
    const lowest = row.top + row.height + 24 - this.#window;
    this.scrollTo(Math.min(Math.max(this.offset, lowest), row.top - 64));
  }

  /** The position of the photo `steps` rows from the cursor, and most nearly in line with it. */
  positionAcrossRows(steps) {
    const from = this.rowOf(this.cursor);
    if (!from) return 0;
    const middles = (row) => this.#cells(row).map((cell) => cell.left + cell.width / 2);
    const x = middles(from)[this.cursor - from.start];
    let row = from;
    for (let step = 0; step < Math.abs(steps); step++) {
      const next = steps > 0 ? row.end : row.start - 1;
      if (next >= 0 && next < this.content.ids.length) row = this.rowOf(next);
    }
    const distances = middles(row).map((middle) => Math.abs(middle - x));
    return row.start + distances.indexOf(Math.min(...distances));
  }

  cursorInSight() {
    const row = this.rowOf(this.cursor);
    return row && row.top + row.height > this.offset && row.top < this.offset + this.#window;
  }

  /** The position of the photo that an element belongs to, or undefined. */
  positionOf(element) {
    return this.#tiles.get(Number(element?.closest(".tile")?.dataset.photo))?.position;
  }

  draw() {
    const first = this.#rowAt(this.offset - BEYOND_WINDOW);
    const last = this.#rowAt(this.offset + this.#window + BEYOND_WINDOW);
    const rows = this.#width ? this.rows.slice(first, last + 1) : [];
    // Positions are from a nearby origin, so that they stay small however long the grid is.
    const origin = Math.floor(this.offset / 100_000) * 100_000;
    this.#layer.style.top = `${Math.round(this.#scrollTop - this.offset + origin)}px`;
    const leaving = new Map(this.#tiles);
    for (const row of rows) {
      if (row.section) this.#drawHeading(row, origin);
      this.#cells(row).forEach((cell, column) => {
        leaving.delete(this.#drawTile(row, cell, row.start + column, origin));
      });
    }
    for (const [photo, tile] of leaving) {
      tile.remove();
      this.#tiles.delete(photo);
    }
    for (const [section, heading] of this.#headings) {
      if (rows.some((row) => row.section === section)) continue;
      heading.remove();
      this.#headings.delete(section);
    }
    const active = this.#tiles.get(this.content.ids[this.cursor])?.element.id;
    if (active) this.element.setAttribute("aria-activedescendant", active);
    else this.element.removeAttribute("aria-activedescendant");
    this.onDraw();
  }

  /** Describe every tile again, after something other than the content has changed. */
  repaint() {
    for (const tile of this.#tiles.values()) tile.content = null;
    this.draw();
  }

  #drawHeading(row, origin) {
    if (!this.#headings.has(row.section)) {
      const heading = h(".heading", { role: "presentation" }, row.section.heading?.());
      heading.style.height = `${row.height}px`;
      this.#headings.set(row.section, heading);
      this.#layer.append(heading);
    }
    this.#headings.get(row.section).style.top = `${row.top - origin}px`;
  }

  #drawTile(row, cell, position, origin) {
    const photo = this.content.ids[position];
    let tile = this.#tiles.get(photo);
    if (!tile) {
      tile = new Tile(photo, `${this.#name}-${photo}`, ({ top }) => this.#urgency(top));
      this.#tiles.set(photo, tile);
      this.#layer.append(tile.element);
    }
    const { element } = tile;
    if (tile.content !== this.content) {
      tile.describe(this.content.facts(position));
      element.setAttribute("aria-posinset", position + 1);
      element.setAttribute("aria-setsize", this.content.ids.length);
    }
    if (tile.row !== row || tile.origin !== origin) {
      element.style.left = `${cell.left}px`;
      element.style.top = `${row.top - origin}px`;
      element.style.width = `${cell.width}px`;
      element.style.height = `${row.height}px`;
    }
    element.classList.toggle("cursor", position === this.cursor);
    Object.assign(tile, { position, row, origin, top: row.top, content: this.content });
    return photo;
  }

  #urgency(top) {
    const down = top - this.offset;
    const hidden = this.element.closest("[inert]") ? 1e6 : 0;
    return hidden + (down < -200 ? this.#window - down : Math.max(down, 0));
  }

  #cells(row) {
    return cellsOf(row, this.content, this.#width);
  }

  #rowAt(y) {
    return lastWhere(this.rows, (row) => row.top <= y);
  }

  #gearing() {
    return this.height > TALLEST ? this.travel / (TALLEST - this.#window) : 1;
  }

  #scrolled() {
    if (this.element.scrollTop === this.#scrollTop) return;
    this.#scrollTop = this.element.scrollTop;
    this.offset = Math.min(this.#scrollTop * this.#gearing(), this.travel);
    this.draw();
  }

  #resized() {
    const width = this.#sheet.clientWidth;
    this.#window = this.element.clientHeight;
    if (width === this.#width) return this.scrollTo(this.offset);
    this.#wanted = this.place();
    this.#width = width;
    this.#arrange();
  }

  #arrange() {
    if (!this.#width) return;
    const target = Math.min(Math.max(this.#width / 4.2, 100), 176);
    Object.assign(this, layOut(this.content, this.#width, target));
    this.#sheet.style.height = `${Math.min(this.height, TALLEST)}px`;
    const wanted = this.#wanted;
    this.#wanted = null;
    this.scrollTo(wanted ? (this.rowOf(wanted.position)?.top ?? 0) + wanted.shift : this.offset);
  }
}
