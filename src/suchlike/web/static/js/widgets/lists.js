// Long lists of files, shown a part at a time.

import { button } from "./controls.js";
import { h } from "../core/dom.js";
import { fileName, number, parentOf } from "../core/words.js";

const AT_ONCE = 100;

/** `least` is how many to show at the start, if that is more than usual. */
export function longList(items, row, kind = "rows", least = 0) {
  const list = h(`ul.${kind}`);
  const more = button("", extend, { kind: "plain more repeats" });
  function extend() {
    const shown = list.children.length;
    list.append(...items.slice(shown, Math.max(shown + AT_ONCE, least)).map(row));
    const left = items.length - list.children.length;
    more.hidden = !left;
    more.textContent = `Show more (${number(left)} left)`;
  }
  extend();
  return [list, more];
}

/** A path that wraps after its slashes, where it can. */
export const breakable = (path) => path.split(/(?<=[\\/])/).map((step) => [step, h("wbr")]);

export function fileLabel(path) {
  const folder = h("bdi.quiet.path", {}, breakable(parentOf(path)));
  return h(".file", {}, h("bdi.name", {}, fileName(path)), folder);
}

export const skippedList = (skipped) =>
  longList(skipped, ({ path, reason }) =>
    h("li", {}, fileLabel(path), h("span.reason", {}, reason)),
  );
