// The Folders view: what is indexed, and what was skipped and why.

import { address } from "../core/address.js";
import { get, request } from "../core/api.js";
import { chooseFolder } from "./chooser.js";
import { blank, button, note } from "../widgets/controls.js";
import { ask } from "../widgets/dialog.js";
import { h, refill } from "../core/dom.js";
import { icon } from "../widgets/icons.js";
import { index, library, pollLibrary, revision } from "../core/library.js";
import { skippedList } from "../widgets/lists.js";
import { changes, follow } from "../core/signal.js";
import { reporting } from "../widgets/toast.js";
import { bytes, counted } from "../core/words.js";

const folderPart = h("div");
const statusPart = h("div");
const page = h(".page", {}, folderPart, statusPart);
const element = h("section.view.scrolling", { "aria-label": "Folders", tabIndex: -1 }, page);

const AWAY = "Not there now. Plug its drive in, and refresh. Its photos are remembered.";

function remove(folder) {
  ask({
    title: ["Remove ", h("bdi", {}, folder.name), "?"],
    body: h(
      "p",
      {},
      `suchlike forgets its ${counted(folder.photos, "photo")}. `,
      "The files themselves and your concepts stay as they are.",
    ),
    label: "Remove",
    danger: true,
    async action() {
      await request("DELETE", "/folders", { query: { folder: folder.uri } });
      await pollLibrary();
    },
  });
}

function row(folder) {
  const small = (symbol) => ({ kind: "plain tight", symbol });
  return h(
    "li",
    {},
    h(".emblem", {}, icon("folder")),
    h(
      ".file",
      {},
      h("bdi.name", {}, folder.name),
      h("bdi.quiet.path", {}, folder.path),
      folder.away && h("span.problem", {}, AWAY),
    ),
    h("span.quiet.amount", {}, counted(folder.photos, "photo")),
    button("Refresh", reporting(() => index(folder.uri)), small("refresh")),
    button("Remove", () => remove(folder), small("trash")),
  );
}

function folderList({ folders, error }) {
  const add = button("Add a folder", chooseFolder, { kind: "primary", symbol: "plus" });
  if (!folders && !error) return blank("wait", "Loading your folders");
  if (!folders) {
    const retry = button("Try again", pollLibrary);
    return blank("warning", "The folders could not be loaded", error, retry);
  }
  if (!folders.length) {
    return blank("folder", "No folders yet", "Add the folder that holds your photos.", add);
  }
  const refresh = reporting(() => index());
  const look = button("Look for new photos", refresh, { kind: "tight", symbol: "refresh" });
  return [h("header", {}, h("h1", {}, "Folders"), look, add), h("ul.rows", {}, folders.map(row))];
}

function statusOf({ skipped, videos, raw_left: raw, other_formats: others, ...status }) {
  const unread = Object.entries(others).map(([extension, count]) => `${count} .${extension}`);
  const advice = "Each is tried again when it changes, or when its reason may have gone.";
  return [
    h("h2", {}, skipped.length ? counted(skipped.length, "skipped file") : "No skipped files"),
    h("p.quiet", {}, skipped.length ? advice : "A photo that cannot be read is listed here."),
    raw > 0 && note(`${counted(raw, "RAW file")} left out. To read RAW, run: pip install rawpy`),
    videos > 0 && note(`${counted(videos, "video")} passed over. suchlike reads only photos.`),
    unread.length > 0 && note(`Passed over pictures that suchlike cannot read: ${unread.join(", ")}.`),
    skipped.length > 0 && skippedList(skipped),
    h("h2", {}, "Library"),
    h(
      "p.quiet",
      {},
      h("bdi.path", {}, status.path),
      ` holds ${bytes(status.database_bytes)} of index and ${bytes(status.cache_bytes)} of caches.`,
      ` Its encoder is ${status.encoder}.`,
    ),
  ];
}

const foldersChanged = changes();
const revisionChanged = changes();
const statusChanged = changes();
let loading = false;

async function loadStatus() {
  if (loading || !revisionChanged(revision(), library.value.folders)) return;
  loading = true;
  try {
    const status = await get("/status");
    if (statusChanged(status)) refill(statusPart, statusOf(status));
  } catch (error) {
    statusChanged(null);
    refill(statusPart, h("p.problem", {}, error.message));
  }
  loading = false;
  render();
}

function render() {
  if (address.value.view !== "folders") return;
  const { folders, error } = library.value;
  if (foldersChanged(folders, error)) refill(folderPart, folderList(library.value));
  statusPart.hidden = !folders?.length;
  if (folders?.length) loadStatus();
}

follow([address, library], render);

export const folders = { element };
