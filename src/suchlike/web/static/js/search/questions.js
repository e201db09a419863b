// The few photos whose yes or no would help the search most.

import { address } from "../core/address.js";
import { answer, exampleOf, isExample, isRejected } from "./answers.js";
import { button } from "../widgets/controls.js";
import { fill, h } from "../core/dom.js";
import { boxesOver, clipMark, thumbnailOf } from "../widgets/picture.js";
import { search } from "./search.js";
import { changes, follow } from "../core/signal.js";
import { openViewer } from "../photos/viewer.js";
import { fileName } from "../core/words.js";

const list = h(".list", { tabIndex: -1 });
const element = h(
  "aside.questions",
  { "aria-label": "Questions" },
  h("h2", {}, "Are these matches?"),
  h("p.quiet", {}, "These answers help the most."),
  list,
  h("p.quiet.tip", {}, h("kbd", {}, "Y"), " ", h("kbd", {}, "N"), " answer for any photo"),
);

let asked = [];

function card(question) {
  const { photo, box, time } = question;
  const reply = (yes) => () => answer(exampleOf(question), yes);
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
    button("Yes", reply(true), { kind: "small tight yes", symbol: "yes", key: "Y" }),
    button("No", reply(false), { kind: "small tight no", symbol: "no", key: "N" }),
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
    if (position >= 0) answer(exampleOf(asked[position]), name === "y");
    return position >= 0 || document.activeElement === list;
  }
  if (step && keyed) focus(Math.max(focused + step, 0));
  return Boolean(step && keyed);
}

const changed = changes();
follow([search, address], () => {
  const { found } = search.value;
  element.hidden = !found?.questions.length;
  asked = (found?.questions ?? []).filter((q) => !isExample(q.photo.id) && !isRejected(q.photo.id));
  if (!changed(asked.map(exampleOf), asked.map(({ photo }) => photo.version))) return;
  const hadFocus = list.matches(":focus-visible, :has(:focus-visible)");
  const position = Math.max(positionOf(document.activeElement), 0);
  fill(list, asked.map(card));
  if (hadFocus) focus(position);
});

export const questions = { element, key, focus };
