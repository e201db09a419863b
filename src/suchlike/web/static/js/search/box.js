// The box at the top, for words, saved concepts and filters.

import { NO_SEARCH, address, hasSubject, limitsOf, revise } from "../core/address.js";
import { get } from "../core/api.js";
import { fill, h, inFront } from "../core/dom.js";
import { FILTERS, filterInWords, filtersIn, withFilter } from "./filters.js";
import { icon } from "../widgets/icons.js";
import { concepts } from "../core/library.js";
import { number } from "../core/words.js";

const MOST_CONCEPTS = 6;

const LABEL = "Search by words, a concept or a filter";
const input = h("input", {
  type: "text",
  role: "combobox",
  placeholder: "Words, people, places",
  maxLength: 1000,
  autocomplete: "off",
  enterKeyHint: "search",
  "aria-label": LABEL,
  "aria-keyshortcuts": "/",
  "aria-controls": "choices",
  "aria-expanded": "false",
});
const list = h("ul.choices", { id: "choices", role: "listbox", "aria-label": LABEL, hidden: true });
const element = h(".search-box", { role: "search" }, icon("search"), input, list);

let choices = [];
let marked = 0;
let rewording = false;

const folded = (text) => text.normalize().toLocaleLowerCase();

/** Each is {symbol, label, remark, changes}. Enter takes the first, unless another is marked. */
function choicesFor(text) {
  const now = address.value;
  const fresh = { ...NO_SEARCH, ...limitsOf(now) };
  const saved = (concepts.value.list ?? [])
    .filter(({ name }) => folded(name).includes(folded(text)))
    .map(({ name }) => ({
      symbol: "concept",
      label: name,
      remark: "Concept",
      changes: { ...fresh, concept: name },
    }));
  if (!text) return saved.slice(0, MOST_CONCEPTS);
  const words = [{ symbol: "search", label: text, remark: "New search", changes: { ...fresh, text } }];
  if (hasSubject(now)) {
    const remark = now.text ? "Change only the words" : "Add to this search";
    const mixed = { symbol: "plus", label: text, remark, changes: { text } };
    // The answers to other words, or to a concept, would lead new words astray.
    if (rewording || !(now.text || now.concept)) words.unshift(mixed);
    else if (now.concept || now.like.length || now.not.length) words.push(mixed);
  }
  const isExact = ({ label }) => folded(label) === folded(text);
  const others = saved.filter((choice) => !isExact(choice)).slice(0, MOST_CONCEPTS);
  return [...saved.filter(isExact), ...words, ...others];
}

function filterChoice(filter, photos) {
  const { label, symbol } = FILTERS[filter[0]];
  return {
    symbol,
    label: filterInWords(filter),
    remark: photos ? `${label} · ${number(photos)}` : label,
    changes: { filters: withFilter(address.value.filters, filter) },
  };
}

const typed = () => input.value.trim().replace(/\s+/g, " ");

let suggesting = false;

/** They come below the other choices, so that nothing moves under the keys. One request at a time. */
async function suggest() {
  if (suggesting) return;
  const text = typed();
  suggesting = true;
  const found = await get("/suggestions", { typed: text }).catch(() => []);
  suggesting = false;
  if (document.activeElement !== input) return;
  if (text !== typed()) return suggest();
  choices.push(...found.map(({ filter, value, photos }) => filterChoice([filter, value], photos)));
  draw();
}

function choose(choice) {
  if (!choice) return;
  leave();
  revise({ ...choice.changes, view: "matches", edit: null, open: null });
}

function leave() {
  input.value = "";
  input.blur();
  inFront()?.focus({ preventScroll: true });
}

function draw() {
  const option = (choice, i) =>
    h(
      "li",
      {
        id: `choice-${i}`,
        role: "option",
        "aria-selected": i === marked,
        onclick: () => choose(choice),
      },
      icon(choice.symbol),
      h("bdi", {}, choice.label),
      h("span.quiet", {}, choice.remark),
    );
  fill(list, choices.map(option));
  list.hidden = !choices.length;
  input.setAttribute("aria-expanded", !list.hidden);
  if (choices[marked]) input.setAttribute("aria-activedescendant", `choice-${marked}`);
  else input.removeAttribute("aria-activedescendant");
  list.children[marked]?.scrollIntoView({ block: "nearest" });
}

input.onfocus = input.oninput = () => {
  const text = typed();
  choices = [...choicesFor(text), ...filtersIn(text).map((filter) => filterChoice(filter))];
  marked = text ? 0 : -1;
  draw();
  suggest();
};
input.onblur = () => {
  [choices, rewording] = [[], false];
  draw();
};
input.onkeydown = (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.isComposing) return;
  if (step) {
    marked = Math.min(Math.max(marked + step, 0), choices.length - 1);
    draw();
  } else if (event.key === "Enter") choose(choices[marked]);
  else if (event.key === "Escape") leave();
  else return;
  event.preventDefault();
};
list.onmousedown = (event) => event.preventDefault(); // The box would lose the focus, and close it.

/** With `words`, those of the present search are being changed. */
function focus(words) {
  rewording = Boolean(words);
  if (words) input.value = words;
  input.focus();
  input.select();
}

export const searchBox = { element, focus };
