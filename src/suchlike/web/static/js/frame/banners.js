// Under the header, in every view: indexing as it goes on, and a server that has gone.

import { go } from "../core/address.js";
import { get, outage, stop } from "../core/api.js";
import { Meter, button, note } from "../widgets/controls.js";
import { h, refill } from "../core/dom.js";
import { index, isIndexing, library, pollLibrary } from "../core/library.js";
import { changes, follow } from "../core/signal.js";
import { reporting, toast } from "../widgets/toast.js";
import { counted, explained } from "../core/words.js";

const meter = new Meter("Stop", () => stop(library.value.indexing).then(pollLibrary));
const trouble = h(".trouble", { role: "alert" });
export const banners = h(".banners", {}, trouble, meter.element);

let watched = null;
let dismissed = null;

const announce = reporting(async (id) => {
  const { state, result, folder } = await get(`/jobs/${id}`);
  if (state === "stopped") {
    const resume = { action: "Carry on", onAction: reporting(() => index(folder)) };
    toast("Indexing has stopped. The photos so far are kept.", resume);
  }
  if (state !== "done") return;
  const { added, changed, moved, removed, skipped } = result;
  const news = [
    added && `Added ${counted(added, "photo")}.`,
    changed + moved && `Updated ${counted(changed + moved, "photo")}.`,
    removed && `Forgot ${counted(removed, "deleted photo")}.`,
  ].filter(Boolean);
  if (!news.length) news.push("No new photos.");
  if (skipped.length) news.push(`Skipped ${counted(skipped.length, "file")}.`);
  const why = { action: "See why", onAction: () => go({ view: "folders", open: null }) };
  toast(news.join(" "), skipped.length ? why : {});
});

const troubleChanged = changes();

function render() {
  const { indexing } = library.value;
  meter.element.hidden = !isIndexing() || Boolean(outage.value);
  if (isIndexing()) meter.show(indexing.progress, "Getting ready");
  const running = isIndexing() ? indexing.id : null;
  if (watched && watched !== running) announce(watched);
  watched = running;

  const failure = indexing?.id !== dismissed && indexing?.error;
  if (!troubleChanged(outage.value, failure)) return;
  const dismiss = () => {
    dismissed = indexing.id;
    render();
  };
  const actions = [
    button("Try again", reporting(() => index(indexing.folder)), { kind: "small" }),
    button("Dismiss", dismiss, { kind: "small plain" }),
  ];
  const failed =
    failure && note(`Indexing failed. ${explained(failure, indexing.advice)}`, actions);
  refill(trouble, outage.value ? note(outage.value) : failed);
}

follow([library, outage], render);
