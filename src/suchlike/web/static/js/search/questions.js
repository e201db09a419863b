// The few photos whose yes or no would help the search most.

import { address } from "../core/address.js";
import { answer, exampleOf, isExample, isRejected } from "./answers.js";
import { button } from "../widgets/controls.js";
import { fill, h } from "../core/dom.js";
import { boxesOver, clipMark, thumbnailOf } from "../widgets/picture.js";
import { query, search } from "./search.js";
import { changes, follow } from "../core/signal.js";
import { openViewer } from "../photos/viewer.js";
import { fileName } from "../core/words.js";

const ON_SHOW = 3;

const list = h(".list", { tabIndex: -1 });
const coming = h("div", { hidden: true }); // The next pictures, so that they load beforehand.
const element = h(
  "aside.questions",
  { "aria-label": "Questions" },
  h("h2", {}, "Are these matches?"),
  h("p.quiet", {}, "These answers help the most."),
  list,
  coming,
  h("p.quiet.tip", {}, h("kbd", {}, "Y"), " ", h("kbd", {}, "N"), " answer for any photo"),
);

let asked = [];
let answered = null; // The search, as the last answer given here left it.

const searchNow = () => JSON.stringify(query());

function reply(question, yes) {
  answered = "being given";
  answer(exampleOf(question), yes);
  answered = searchNow();
}

function card(question) {
  const { photo, box, time } = question;
  const picture = h(
    "button.picture",
    { type: "button", "aria-label": fileName(photo.path), onclick: () => openViewer(photo.id) },
    thumbnailOf(photo, time),
    clipMark(photo.duration, time),
    box && boxesOver(photo, [box], "meet"),
  );
  return h(
    ".question",
    { "data-photo": photo.id },
    picture,
    button("Yes", () => reply(question, true), { kind: "small tight answers yes", symbol: "yes", key: "Y" }),
    button("No", () => reply(question, false), { kind: "small tight answers no", symbol: "no", key: "N" }),
  );
}

const focus = (position = 0) =>
  (list.children[Math.min(position, asked.length - 1)]?.firstChild ?? list).focus();

const positionOf = (inside) => [...list.children].findIndex((child) => child.contains(inside));

/** Gives whether the key meant something here. */
function key(name) {
  const focused = positionOf(document.activeElement);
  const pointed = positionOf(list.querySelector(".question:hover"));
  const keyed = list.querySelector(":focus-visible");
  const position = keyed || pointed < 0 ? focused : pointed;
  const step = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 }[name];
  if (name === "y" || name === "n") {
    if (position >= 0) reply(asked[position], name === "y");
    return position >= 0 || document.activeElement === list;
  }
  if (step && keyed) focus(Math.max(focused + step, 0));
  return Boolean(step && keyed);
}

/** While the user works through them, the questions stay put, and only the answered one goes. */
function nextAsked(offered) {
  const staying = offered.length && (answered === "being given" || answered === searchNow());
  const kept = staying ? asked.map((question) => isOpen(question) && question) : [];
  const fresh = offered.filter(({ photo }) => !kept.some((one) => one.photo?.id === photo.id));
  const places = Array.from({ length: ON_SHOW }, (_, place) => kept[place] || fresh.shift());
  return [places.filter(Boolean), fresh];
}

const isOpen = ({ photo }) => !isExample(photo.id) && !isRejected(photo.id);
const described = (some) => some.map((question) => [exampleOf(question), question.photo.version]);

const [changed, comingChanged] = [changes(), changes()];
let edition = null;
follow([search, address], () => {
  const { found, foundIn } = search.value;
  element.hidden = !found?.questions.length;
  if (edition !== (edition = foundIn?.edition)) answered = null; // Their photos may have changed.
  const [shown, spare] = nextAsked((found?.questions ?? []).filter(isOpen));
  const next = spare.slice(0, 2);
  if (comingChanged(described(next))) fill(coming, next.map((q) => thumbnailOf(q.photo, q.time)));
  const before = asked;
  asked = shown;
  if (!changed(described(asked))) return;
  const hadFocus = list.matches(":focus-visible, :has(:focus-visible)");
  const position = Math.max(positionOf(document.activeElement), 0);
  fill(list, asked.map((question) => list.children[before.indexOf(question)] ?? card(question)));
  if (hadFocus) focus(position);
});

export const questions = { element, key, focus };
