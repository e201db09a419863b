// The Concepts view: the list of them, and one concept's examples.

import { NO_SEARCH, address, go, revise } from "../core/address.js";
import { request } from "../core/api.js";
import { blank, button, note } from "../widgets/controls.js";
import { ask, textField } from "../widgets/dialog.js";
import { h, refill } from "../core/dom.js";
import { icon } from "../widgets/icons.js";
import { conceptNamed, concepts, examplePictureUrl, loadConcepts } from "../core/library.js";
import { thumbnail } from "../widgets/picture.js";
import { teach } from "../search/saving.js";
import { previewSidecars, previewUntagging } from "./sidecars.js";
import { changes, follow } from "../core/signal.js";
import { reporting, toast } from "../widgets/toast.js";
import { counted, fileName } from "../core/words.js";

const page = h(".page");
const element = h("section.view.scrolling", { "aria-label": "Concepts", tabIndex: -1 }, page);

const positives = (concept) => concept.examples.filter((example) => !example.negative);

const find = (name, view = "matches") => revise({ ...NO_SEARCH, concept: name, view, edit: null });

const pictureOf = (concept, example) => thumbnail(examplePictureUrl(concept, example));

/** Keep the address true after a concept has got another name, or none. */
async function replaced(old, name) {
  const { concept, edit } = address.value;
  const search = concept !== old ? {} : name === null ? NO_SEARCH : { concept: name };
  go({ ...search, edit: edit === old ? name : edit }, { replace: true, keep: { undo: [] } });
  await loadConcepts();
}

function rename({ name }) {
  const field = textField("Name", { value: name });
  ask({
    title: "Rename the concept",
    body: [field.element, h("p.quiet", {}, "Sidecars follow when you next write all of them.")],
    label: "Rename",
    async action() {
      const wanted = field.input.value.trim();
      if (!wanted) throw new Error("Give the concept a name.");
      if (wanted === name) return;
      await request("PATCH", "/concepts", { query: { name }, body: { name: wanted } });
      await replaced(name, wanted);
    },
  });
  field.input.select();
}

function forget({ name }) {
  ask({
    title: ["Delete ", h("bdi", {}, name), "?"],
    body: h("p", {}, "This cannot be undone. Your photos and their sidecars stay as they are."),
    label: "Delete",
    danger: true,
    async action() {
      await request("DELETE", "/concepts", { query: { name } });
      await replaced(name, null);
    },
  });
}

function removeExample(concept, example) {
  if (!example.negative && positives(concept).length === 1) {
    return toast("A concept needs one example. Add another first, or delete the concept.");
  }
  ask({
    title: "Remove this example?",
    body: h("p", {}, "The concept is learned again without it. The photo itself stays."),
    label: "Remove",
    danger: true,
    action: () => teach({ name: concept.name, remove: [example.id] }),
  });
}

function card(concept) {
  const { name } = concept;
  const examples = positives(concept);
  const mosaic = examples.slice(0, 3).map((example) => pictureOf(concept, example));
  const summary = [counted(examples.length, "example"), concept.zoom && "zoom"].filter(Boolean);
  const small = (symbol) => ({ kind: "plain bare", symbol });
  return h(
    "li.card",
    {},
    h(
      "button.open",
      { type: "button", title: "Show its matches", onclick: () => find(name) },
      h(".mosaic", {}, mosaic),
      h("bdi.name", {}, name),
    ),
    h(
      "footer",
      {},
      h("span.quiet", {}, summary.join(" · ")),
      button("Write sidecars", () => previewSidecars([name]), small("tag")),
      button("Edit", () => go({ edit: name }), { kind: "plain small", symbol: "edit" }),
    ),
  );
}

function overview(list) {
  // Also with no concept left, as the tags of deleted ones are still in the sidecars.
  const untag = (kind) => button("Remove all tags", previewUntagging, { kind, symbol: "trash" });
  if (!list.length) {
    return blank(
      "concept",
      "No concepts yet",
      "A concept is a search that you keep. Click a few photos, then choose “Save as concept”.",
      button("Go to Photos", () => go({ view: "photos" }), { kind: "primary" }),
      untag("plain"),
    );
  }
  const writeAll = button("Write all sidecars", () => previewSidecars([]), { symbol: "tag" });
  const header = h("header", {}, h("h1", {}, "Concepts"), untag("plain tight"), writeAll);
  return [header, h("ul.cards", {}, list.map(card))];
}

function exampleList(concept, examples) {
  const origin = ({ path, uploaded }) => (uploaded ? `${fileName(path)} (dropped or pasted)` : path);
  const item = (example) =>
    h(
      "li.example",
      { title: origin(example), "data-name": fileName(example.path) },
      pictureOf(concept, example),
      example.suspect && h("span.flag", {}, icon("warning"), "Unlike the others"),
      button(`Remove ${fileName(example.path)}`, () => removeExample(concept, example), {
        kind: "bare remove",
        symbol: "no",
      }),
    );
  return h("ul.examples", {}, examples.map(item));
}

function editor(concept) {
  const { name } = concept;
  const rejected = concept.examples.filter((example) => example.negative);
  const relearn = reporting(() => teach({ name }));
  const tight = (symbol) => ({ kind: "tight", symbol });
  return [
    h(
      "header",
      {},
      button("All concepts", () => go({ edit: null }), { kind: "plain bare", symbol: "back" }),
      h("h1", {}, h("bdi", {}, name)),
      button("Rename", () => rename(concept), tight("edit")),
      button("Delete", () => forget(concept), tight("trash")),
      button("Write sidecars", () => previewSidecars([name]), tight("tag")),
      button("Show matches", () => find(name), { kind: "primary tight", symbol: "search" }),
    ),
    concept.outgrown &&
      note(
        "The library has changed a lot since this concept was saved.",
        button("Learn it again", relearn, { kind: "small" }),
      ),
    h("h2", {}, counted(positives(concept).length, "example")),
    exampleList(concept, positives(concept)),
    button("Add examples", () => find(name, "photos"), { symbol: "plus" }),
    rejected.length > 0 && [h("h2", {}, "Not these"), exampleList(concept, rejected)],
  ];
}

const changed = changes();
follow([address, concepts], () => {
  const { view, edit } = address.value;
  const { list, error } = concepts.value;
  if (view !== "concepts" || !changed(edit, list, error)) return;
  const concept = conceptNamed(edit);
  const retry = button("Try again", loadConcepts);
  if (error) refill(page, blank("warning", "The concepts could not be loaded", error, retry));
  else if (!list) refill(page, blank("wait", "Loading your concepts"));
  else refill(page, concept ? editor(concept) : overview(list));
});

export const conceptsView = { element };
