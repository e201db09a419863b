// The Folders view: what is indexed or waits for that, and what is amiss with it.

import { address } from "../core/address.js";
import { isUnfinished, request } from "../core/api.js";
import { chooseFolder } from "./chooser.js";
import { blank, button, switchFor } from "../widgets/controls.js";
import { ask } from "../widgets/dialog.js";
import { h, refill } from "../core/dom.js";
import { icon } from "../widgets/icons.js";
import { index, library, pollLibrary } from "../core/library.js";
import { previewUntagging } from "../concepts/sidecars.js";
import { changes, follow } from "../core/signal.js";
import { statusPart } from "./status.js";
import { reporting } from "../widgets/toast.js";
import { counted, fileName, isInside } from "../core/words.js";

const folderPart = h("div");
const page = h(".page", {}, folderPart, statusPart);
const element = h("section.view.scrolling", { "aria-label": "Folders", tabIndex: -1 }, page);

const AWAY = " is away. Plug it in: its photos are remembered.";
const PARTLY = "Only partly indexed. Its new photos wait too, until you carry on.";
const EMPTY = "There are no photos in it any more. They are remembered, in case they come back.";
const TAGS_STAY =
  "Sidecars there keep the tags that suchlike wrote. Once the folder is forgotten, " +
  "“Remove all tags” no longer reaches them.";

const refresh = (uri, choices) => reporting(() => index(uri, choices));

/** One of the library's folders, or a drive that is away inside one. */
function forget(folder, verb) {
  const photos = folder.photos === undefined ? "photos" : counted(folder.photos, "photo");
  const inner = library.value.folders.filter(({ path }) => isInside(path, folder.path));
  const stay = "These folders inside it have choices of their own, and stay:";
  const untag = button("Remove its tags first", () => previewUntagging(folder), { kind: "small" });
  ask({
    title: [`${verb} `, h("bdi", {}, folder.name), "?"],
    body: [
      h("p", {}, `suchlike forgets its ${photos}. The files and your concepts stay as they are.`),
      inner.length > 0 && [
        h("p", {}, stay),
        h("ul.rows", {}, inner.map(({ path }) => h("li.path", {}, path))),
      ],
      h("p", {}, TAGS_STAY),
      folder.away === false && h("div", {}, untag),
    ],
    label: verb,
    danger: true,
    async action() {
      await request("DELETE", "/folders", { query: { folder: folder.uri } });
      await pollLibrary();
    },
  });
}

/** The jobs that are still to do this folder: its own, or one for all. */
const jobFor = (uri) =>
  library.value.jobs.filter(isUnfinished).find(({ folder }) => folder === null || folder === uri);

const stateOf = (job) => job && h("span.state", {}, job.state === "running" ? "Indexing" : "Waiting");

function troubles(folder) {
  const line = (text, label, action) =>
    h(".amiss", {}, h("span", {}, text), label && button(label, action, { kind: "small" }));
  const forgetting = (gone) => ["Forget its photos", () => forget(gone, "Forget")];
  if (folder.empty) return folder.photos > 0 && line(EMPTY, ...forgetting(folder));
  if (folder.away) return line(["The drive with ", h("bdi.path", {}, folder.path), AWAY]);
  const stopped = folder.stalled && !jobFor(folder.uri);
  return [
    stopped && line(PARTLY, "Carry on", refresh(folder.uri)),
    folder.away_inside.map((drive) => {
      const path = h("bdi.path", {}, drive.path);
      return line(["The drive at ", path, " is away. Its photos are remembered."], ...forgetting(drive));
    }),
  ];
}

const label = (name, path, remark) => [
  h(".emblem", {}, icon("folder")),
  h(".file", {}, h("bdi.name", {}, name), h("bdi.quiet.path", {}, path), remark),
];

function row(folder) {
  const patterns = folder.exclude.map((pattern) => `“${pattern}”`).join(", ");
  const small = (symbol) => ({ kind: "plain tight", symbol });
  return h(
    "li.folder",
    {},
    label(folder.name, folder.path, patterns && h("span.quiet.path", {}, `Leaves out ${patterns}`)),
    h(
      ".controls",
      {},
      stateOf(jobFor(folder.uri)),
      h("span.quiet.amount", {}, counted(folder.photos, "photo")),
      switchFor("Videos", folder.videos, (videos) => refresh(folder.uri, { videos })()),
      button("Refresh", refresh(folder.uri), small("refresh")),
      button("Remove", () => forget(folder, "Remove"), small("trash")),
    ),
    troubles(folder),
  );
}

const comingRow = (job) => h("li.folder", {}, label(fileName(job.path), job.path), stateOf(job));

function folderList({ folders, jobs, error }) {
  const add = button("Add a folder", chooseFolder, { kind: "primary", symbol: "plus" });
  if (!folders && !error) return blank("wait", "Loading your folders");
  if (!folders) {
    const retry = button("Try again", pollLibrary);
    return blank("warning", "The folders could not be loaded", error, retry);
  }
  const isNew = (job) => job.folder && !folders.some(({ uri }) => uri === job.folder);
  const rows = [...folders.map(row), ...jobs.filter(isUnfinished).filter(isNew).map(comingRow)];
  if (!rows.length) {
    return blank("folder", "No folders yet", "Add the folder that holds your photos.", add);
  }
  const look = button("Look for new photos", refresh(), { kind: "tight", symbol: "refresh" });
  return [h("header", {}, h("h1", {}, "Folders"), look, add), h("ul.rows", {}, rows)];
}

const changed = changes();
follow([address, library], () => {
  if (address.value.view !== "folders") return;
  const { folders, jobs, error } = library.value;
  const states = jobs.map(({ id, state }) => [id, state]);
  if (changed(folders, states, error)) refill(folderPart, folderList(library.value));
});

export const folders = { element };
