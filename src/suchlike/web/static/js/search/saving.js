// Saving the search as a concept.

import { NO_SEARCH, address, go, hasSearch } from "../core/address.js";
import { finish, post, stop } from "../core/api.js";
import { Meter } from "../widgets/controls.js";
import { ask, textField } from "../widgets/dialog.js";
import { h } from "../core/dom.js";
import { conceptNamed, loadConcepts } from "../core/library.js";
import { strictness, zoomLevel } from "./search.js";
import { toast } from "../widgets/toast.js";
import { counted } from "../core/words.js";

/** Save or change a concept. Gives it, or null if that was stopped. */
export async function teach(lesson, onProgress = () => {}) {
  const job = await post("/concepts", lesson);
  const concept = await finish(job, (progress) => onProgress(job, progress));
  await loadConcepts();
  return concept;
}

export function hasUnsaved() {
  const { like, not, concept } = address.value;
  const saved = conceptNamed(concept);
  if (!saved || like.length || not.length) return hasSearch(address.value);
  return strictness() !== saved.strictness || zoomLevel() !== (saved.zoom ?? 0);
}

export function saveConcept() {
  if (!hasUnsaved()) return;
  const { like, not, concept, strictness: cutOff, zoom } = address.value;
  // What the user has not set is null, which leaves it as it is in a concept that exists.
  const lessonFor = (name) => ({
    name,
    existing: concept !== null,
    examples: like,
    negatives: not,
    strictness: cutOff,
    zoom: zoom === null ? null : zoomLevel(name),
  });
  const kept = [
    like.length && counted(like.length, "example"),
    not.length && counted(not.length, "rejected photo"),
    cutOff !== null && "the cut-off",
    zoom !== null && (zoom ? "zoom on" : "zoom off"),
  ].filter(Boolean);
  const summary = `This keeps ${new Intl.ListFormat("en-GB").format(kept)}.`;
  const warning = h("p.quiet");
  const name = textField("Name", { placeholder: "Kayaking" });
  const typed = () => name.input.value.trim();
  name.input.oninput = () => {
    const taken = "A concept has that name already. Saving adds these examples to it.";
    warning.textContent = conceptNamed(typed()) ? taken : "";
  };
  let job = null;
  const halt = () => job && stop(job);
  const meter = new Meter("Stop", halt);
  meter.element.hidden = true;
  const watch = (running, progress) => {
    job = running;
    meter.element.hidden = !progress;
    meter.show(progress, "Saving");
  };
  ask({
    title: concept === null ? "Save as a concept" : ["Save changes to ", h("bdi", {}, concept)],
    body: [concept === null && name.element, warning, h("p.quiet", {}, summary), meter.element],
    label: "Save",
    onClose: halt,
    async action(close) {
      if (concept === null && !typed()) throw new Error("Give the concept a name.");
      const saved = await teach(lessonFor(concept ?? typed()), watch);
      job = null;
      if (!saved) return toast("Stopped. Nothing was saved.");
      close();
      go({ ...NO_SEARCH, concept: saved.name, view: "matches" }, { keep: { undo: [] } });
      toast(`Saved “${saved.name}”.`);
    },
  });
}
