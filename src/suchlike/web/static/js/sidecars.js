// Writing sidecars: first the list of what would change, and then exactly that.

import { finish, post, stop } from "./api.js";
import { Meter, blank, button, note } from "./controls.js";
import { openDialog } from "./dialog.js";
import { fill, h } from "./dom.js";
import { pictureUrl } from "./library.js";
import { fileLabel, longList, skippedList } from "./lists.js";
import { thumbnail } from "./picture.js";
import { counted, number } from "./words.js";

const ABOUT =
  "A sidecar is a small .xmp file beside a photo, from which digiKam, darktable and Immich " +
  "read tags. The photos themselves are not changed.";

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

const whyDifferent = (matched, listed) =>
  `${counted(matched, "photo")} will carry the tag, and the search lists ${number(listed)}. ` +
  "Tags follow the concept as it was saved, which can differ near the cut-off. " +
  "To settle a photo, answer yes or no for it, and save.";

/** `names` are the concepts to tag with, or none for all. `listed` is a search's count, if any. */
export function previewSidecars(names, listed = null) {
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
  const dialog = openDialog({ title: "Write sidecars", body, wide: true, onClose });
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
    show([h("p.quiet", {}, ABOUT), meter.element]);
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
    const request = { concepts: names, short_names: shortNames.checked };
    run("/sidecars/preview", request, "Nothing was written.", showPlan);
  }

  function showPlan({ changes, matched, skipped, notes }, id) {
    const count = sound(changes).length;
    const unjudged = skipped.length > 0 && [
      h("h3", {}, `${counted(skipped.length, "photo")} could not be looked at`),
      skippedList(skipped),
    ];
    const differs = listed !== null && listed !== matched;
    const advice = [differs && note(whyDifferent(matched, listed)), notes.map((n) => note(n))];
    if (!changes.length) {
      const why = matched
        ? `The sidecars of ${counted(matched, "matching photo")} are up to date.`
        : "No photo matches. Add examples or move the cut-off, and save the concept again.";
      return show([blank("yes", "Nothing to change", why), advice, unjudged], closer("Close"));
    }
    const stopped = "The sidecars written so far are kept. Check again to write the rest.";
    const write = () => run("/sidecars/write", { preview: id }, stopped, showOutcome);
    show(
      [
        h("p", {}, h("strong", {}, `${counted(count, "sidecar")} would change. `), ABOUT),
        advice,
        longList([...troubled(changes), ...sound(changes)], row),
        unjudged,
      ],
      option,
      closer("Cancel"),
      button(`Write ${counted(count, "sidecar")}`, write, { kind: "primary", disabled: !count }),
    );
    body.focus(); // The list is to be read first: a stray Enter must not write it.
  }

  function showOutcome({ changes }) {
    const left = troubled(changes);
    const next = left.length
      ? `${counted(left.length, "sidecar")} had to be left alone, as listed below.`
      : "Your photo program shows the tags once it has read the folder's metadata again.";
    const title = `Wrote ${counted(sound(changes).length, "sidecar")}`;
    const symbol = left.length === changes.length ? "warning" : "yes";
    show([blank(symbol, title, next), longList(left, row)], closer("Done", "primary"));
  }

  preview();
}
