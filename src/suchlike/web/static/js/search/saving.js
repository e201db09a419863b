// Saving the search as a concept.

import { NO_SEARCH, address, go, hasSubject, limitsOf, revise } from "../core/address.js";
import { post } from "../core/api.js";
import { JobMeter, ask, textField } from "../widgets/dialog.js";
import { h } from "../core/dom.js";
import { conceptNamed, loadConcepts } from "../core/library.js";
import { hasLimits } from "./limits.js";
import { strictness, whyLeftOut, zoomLevel } from "./search.js";
import { toast } from "../widgets/toast.js";
import { counted, listed } from "../core/words.js";

/** Save or change a concept. Gives it, or null if that was stopped. */
export async function teach(asked, meter = new JobMeter()) {
  const concept = await meter.follow(post("/concepts", asked), "Saving");
  await loadConcepts();
  return concept;
}

export function hasUnsaved() {
  const { like, not, concept, text } = address.value;
  const saved = conceptNamed(concept);
  if (!saved || like.length || not.length || text) return hasSubject(address.value);
  return strictness() !== saved.strictness || zoomLevel() !== (saved.zoom ?? 0);
}

export function saveConcept() {
  if (!hasUnsaved()) return;
  const { concept, text, strictness: cutOff, zoom } = address.value;
  if (concept && text) {
    return toast("A concept and further words cannot be saved as one. Remove the words first.");
  }
  const usable = (side) => address.value[side].filter((example) => !whyLeftOut(side, example));
  const [like, not] = [usable("like"), usable("not")];
  // What the user has not set is null, which leaves it as it is in a concept that exists.
  const requestFor = (name) => ({
    name,
    existing: concept !== null,
    text,
    examples: like,
    negatives: not,
    strictness: cutOff,
    zoom: zoom === null ? null : zoomLevel(name),
  });
  const wrongBoxes = not.filter(({ box }) => box).length;
  const wrongPhotos = not.length - wrongBoxes;
  const kept = [
    text && `the words “${text}”`,
    like.length && counted(like.length, "example"),
    wrongPhotos && counted(wrongPhotos, "rejected photo"),
    wrongBoxes && counted(wrongBoxes, "rejected box", "rejected boxes"),
    cutOff !== null && "the cut-off",
    zoom !== null && (zoomLevel() ? "zoom on" : "zoom off"),
  ].filter(Boolean);
  const limits = hasLimits() ? " The filters are no part of a concept." : "";
  const summary = `This keeps ${listed(kept) || "it as it is"}.${limits}`;
  const warning = h("p.quiet");
  const name = textField("Name", { placeholder: "Kayaking", value: text ?? "" });
  const typed = () => name.input.value.trim();
  name.input.oninput = () => {
    const taken = "A concept has that name already. Saving adds this search to it.";
    warning.textContent = concept === null && conceptNamed(typed()) ? taken : "";
  };
  name.input.oninput();
  const meter = new JobMeter();
  ask({
    title: concept === null ? "Save as a concept" : ["Save changes to ", h("bdi", {}, concept)],
    body: [concept === null && name.element, warning, h("p.quiet", {}, summary), meter.element],
    label: "Save",
    onClose: () => meter.halt(),
    async action(close) {
      if (concept === null && !typed()) throw new Error("Give the concept a name.");
      const saved = await teach(requestFor(concept ?? typed()), meter).catch((error) => {
        const gone = ["concept-gone", "unknown-concept", "misspelt-concept"].includes(error.cause?.code);
        if (!gone || !like.length) throw error;
        close();
        revise({ concept: null });
        saveConcept();
        toast(`${error.cause.fact} These examples can be saved under a name.`);
      });
      if (saved === undefined) return;
      if (!saved) return toast("Stopped. Nothing was saved.");
      close();
      const search = { ...NO_SEARCH, ...limitsOf(address.value), concept: saved.name };
      search.boxes = address.value.boxes;
      go({ ...search, view: "matches" }, { keep: { undo: [] } });
      toast(`Saved “${saved.name}”.`);
    },
  });
  name.input.select();
}
