// Long lists of files, shown a part at a time.

import { button } from "./controls.js";
import { h } from "../core/dom.js";
import { fileName, number, parentOf } from "../core/words.js";

const AT_ONCE = 100;

export function longList(items, row) {
  const list = h("ul.rows");
  const more = button("", extend, { kind: "plain more" });
  function extend() {
    const shown = list.children.length;
    list.append(...items.slice(shown, shown + AT_ONCE).map(row));
    const left = items.length - list.children.length;
    more.hidden = !left;
    more.textContent = `Show more (${number(left)} left)`;
  }
  extend();
  return [list, more];
}

export function fileLabel(path) {
  const folder = h("bdi.quiet.path", {}, parentOf(path));
  return h(".file", {}, h("bdi.name", {}, fileName(path)), folder);
}

export const skippedList = (skipped) =>
  longList(skipped, ({ path, reason }) =>
    h("li", {}, fileLabel(path), h("span.reason", {}, reason)),
  );
