// The strip that shows what is being looked for: the concept, the examples, and the "not these".

import { address, canUndo, go, hasSearch, undo } from "../core/address.js";
import { clearSearch, withdraw } from "./answers.js";
import { button } from "../widgets/controls.js";
import { h, refill } from "../core/dom.js";
import { pickFiles, uploading } from "./dropping.js";
import { icon } from "../widgets/icons.js";
import { conceptNamed, concepts, examplePictureUrl, library, pictureUrl } from "../core/library.js";
import { thumbnail } from "../widgets/picture.js";
import { search } from "./search.js";
import { changes, follow } from "../core/signal.js";
import { openViewer } from "../photos/viewer.js";

export const tray = h("section.tray", { "aria-label": "Examples" });

const SUSPECT = "This one does not look like the other examples";

function chip(side, { photo, box }, position, suspect) {
  const name = `${side === "like" ? "example" : "rejected photo"} ${position + 1}`;
  const view = { type: "button", "aria-label": `View ${name}`, onclick: () => openViewer(photo) };
  return h(
    `.chip.${side}`,
    { title: suspect ? SUSPECT : undefined },
    h("button.picture", view, thumbnail(pictureUrl(photo, { box }), () => -1)),
    suspect && h("span.flag", { role: "img", "aria-label": SUSPECT }, icon("warning")),
    button(`Remove ${name}`, () => withdraw(side, position), { kind: "bare remove", symbol: "no" }),
  );
}

function conceptChip(name) {
  const concept = conceptNamed(name);
  const shown = concept?.examples.filter((e) => !e.negative).slice(0, 3) ?? [];
  const onclick = () => go({ view: "concepts", edit: name });
  return h(
    "button.saved",
    { type: "button", title: "Edit this concept", onclick },
    shown.map((example) => thumbnail(examplePictureUrl(concept, example))),
    h("bdi", {}, name),
  );
}

function contents(suspects) {
  const { like, not, concept } = address.value;
  const active = hasSearch(address.value);
  const hint = "Click a photo to find others like it, or drop or paste one here.";
  return [
    h(
      ".strip",
      {},
      h("span.caption", {}, active ? "Like" : icon("search")),
      !active && h("span.hint", {}, hint),
      concept !== null && conceptChip(concept),
      like.map((example, i) => chip("like", example, i, suspects.includes(i))),
      uploading.value > 0 && h(".chip.arriving", { title: "Reading the file" }, h(".spinner")),
      active && button("Use a file", pickFiles, { kind: "bare add", symbol: "plus", key: "O" }),
      not.length > 0 && h("span.caption.against", {}, "Not"),
      not.map((example, i) => chip("not", example, i, false)),
    ),
    !active && button("Use a file", pickFiles, { kind: "plain tight", symbol: "plus", key: "O" }),
    canUndo() && button("Undo", undo, { kind: "plain tight", symbol: "undo", key: "U" }),
    active && button("Clear", clearSearch, { kind: "plain tight", symbol: "no", key: "X" }),
  ];
}

const changed = changes();
follow([address, search, library, concepts, uploading], () => {
  const { view, like, not, concept } = address.value;
  const { found, busy } = search.value;
  const { photos, folders } = library.value;
  const wanted = view === "matches" || (view === "photos" && photos > 0);
  tray.hidden = !folders || !wanted;
  const suspects = (!busy && found?.suspects) || [];
  const state = [like, not, concept, conceptNamed(concept), canUndo(), uploading.value];
  if (tray.hidden || !changed(state, suspects)) return;
  const scrolled = tray.firstChild?.scrollLeft ?? 0;
  refill(tray, contents(suspects));
  if (scrolled) tray.firstChild.scrollLeft = scrolled;
});
