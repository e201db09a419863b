// Writing sidecars: first the list of what would change, and then exactly that.

import { finish, post, stop } from "../core/api.js";
import { Meter, blank, button, note } from "../widgets/controls.js";
import { openDialog } from "../widgets/dialog.js";
import { differences } from "./differences.js";
import { fill, h } from "../core/dom.js";
import { loadConcepts, pictureUrl } from "../core/library.js";
import { fileLabel, longList, skippedList } from "../widgets/lists.js";
import { thumbnail } from "../widgets/picture.js";
import { advised, counted } from "../core/words.js";

const ABOUT =
  "A sidecar is a small .xmp file beside a photo, from which digiKam, darktable and Immich " +
  "read tags. The photos themselves are not changed.";
const ABOUT_UNTAGGING =
  "This takes out every tag that suchlike wrote, and deletes the sidecars that it made for " +
  "nothing else. Your own keywords, your photos and your concepts stay as they are.";

function row({ photo, sidecar, added, removed, problem }) {
  const tag = (kind, sign) => (name) => h(`span.tag.${kind}`, {}, sign, h("bdi", {}, name));
  const edits = [...added.map(tag("added", "+ ")), ...removed.map(tag("removed", "− "))];
  return h(
    "li",
    {},
    h(".picture", {}, photo !== null && thumbnail(pictureUrl(photo))),
    fileLabel(sidecar),
    problem
      ? h("span.reason", {}, `Left alone: ${problem}`)
      : h(".tags", {}, edits.length ? edits : h("span.quiet", {}, "Copies the photo's own keywords")),
  );
}

const troubled = (changes) => changes.filter((change) => change.problem);
const sound = (changes) => changes.filter((change) => !change.problem);

/** `names` are the concepts to tag with, or none for all. `zoomJob` has listed the one's matches. */
export const previewSidecars = (names, zoomJob = null) =>
  openPreview("Write sidecars", { concepts: names, zoom_job: zoomJob?.id });

export const previewUntagging = () => openPreview("Remove all tags", { untag: true });

function openPreview(title, choice) {
  const { untag } = choice;
  const about = untag ? ABOUT_UNTAGGING : ABOUT;
  let job = null;
  let turns = 0;
  const halt = () => job && stop(job);
  const shortNames = h("input", { type: "checkbox", onchange: preview });
  const option = h("label.option", {}, shortNames, "Name them photo.xmp, for Lightroom");
  const body = h(".sidecars", { tabIndex: -1 });
  const onClose = () => {
    turns += 1;
    halt();
  };
  const dialog = openDialog({ title, body, wide: true, onClose });
  const closer = (label, kind) => button(label, dialog.close, { kind });

  function show(content, ...actions) {
    fill(body, content);
    fill(dialog.footer, actions);
    dialog.footer.lastChild?.focus();
  }

  /** Run a job behind a meter, and pass its result on unless something newer has begun. */
  async function run(path, request, stopped, then) {
    const turn = ++turns;
    const meter = new Meter("Stop", halt);
    meter.show(null, "Starting");
    show([h("p.quiet", {}, about), meter.element]);
    const again = button("Check again", preview, { kind: "primary" });
    try {
      job = await post(path, request);
      if (turn !== turns) return halt();
      const result = await finish(job, (progress) => meter.show(progress, "Starting"));
      if (turn !== turns) return;
      const { id } = job;
      job = null;
      if (result) then(result, id);
      else show(blank("tag", "Stopped", stopped), closer("Close"), again);
    } catch (error) {
      show(blank("warning", "That did not work", error.message), closer("Close"), again);
    }
  }

  function preview() {
    const request = { ...choice, short_names: shortNames.checked };
    run("/sidecars/preview", request, "Nothing was written.", showPlan);
  }

  function saveAnswers(lesson) {
    run("/concepts", { name: choice.concepts[0], ...lesson }, "Nothing was saved.", () => {
      choice.zoom_job = null; // Its matches are those from before these answers.
      loadConcepts();
      preview();
    });
  }

  function whyNothing(matched) {
    if (untag) return "No sidecar in your folders has a tag from suchlike.";
    return matched
      ? `The sidecars of ${counted(matched, "matching photo")} are up to date.`
      : "No photo matches. Add examples or move the cut-off, and save the concept again.";
  }

  function showPlan({ changes, matched, comparison, skipped, advice: notes }, id) {
    const count = sound(changes).length;
    const unjudged = skipped.length > 0 && [
      h("h3", {}, `${counted(skipped.length, "photo")} could not be looked at`),
      skippedList(skipped),
    ];
    // Answers take the place of the other actions, as a plan made before them would ignore them.
    let actions = [closer("Close")];
    const answered = (lesson) => {
      const save = () => saveAnswers(lesson);
      const saver = button("Save answers and check again", save, { kind: "primary" });
      fill(dialog.footer, lesson ? [closer("Cancel"), saver] : actions);
    };
    const advice = [
      notes.map((each) => note(advised(each))),
      comparison && differences(comparison, answered),
    ];
    if (!changes.length) {
      const nothing = blank("yes", "Nothing to change", whyNothing(matched));
      return show([nothing, advice, unjudged], actions);
    }
    const label = `${untag ? "Remove tags from" : "Write"} ${counted(count, "sidecar")}`;
    const stopped = "The sidecars written so far are kept. Check again to write the rest.";
    const write = () => run("/sidecars/write", { preview: id }, stopped, showOutcome);
    const kind = untag ? "danger" : "primary";
    actions = [!untag && option, closer("Cancel"), button(label, write, { kind, disabled: !count })];
    show(
      [
        h("p", {}, h("strong", {}, `${counted(count, "sidecar")} would change. `), about),
        advice,
        longList([...troubled(changes), ...sound(changes)], row),
        unjudged,
      ],
      actions,
    );
    body.focus(); // The list is to be read first: a stray Enter must not write it.
  }

  function showOutcome({ changes }) {
    const left = troubled(changes);
    const next = left.length
      ? `${counted(left.length, "sidecar")} had to be left alone, as listed below.`
      : "Your photo program shows the change once it has read the folder's metadata again.";
    const done = untag ? "Removed tags from" : "Wrote";
    const heading = `${done} ${counted(sound(changes).length, "sidecar")}`;
    const symbol = left.length === changes.length ? "warning" : "yes";
    show([blank(symbol, heading, next), longList(left, row)], closer("Done", "primary"));
  }

  preview();
}
