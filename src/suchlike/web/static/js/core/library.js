// What the library holds, kept up to date: its folders, the indexing, and its concepts.

import { get, photoRoute, post, url } from "./api.js";
import { Signal, changes } from "./signal.js";

const BUSY_MS = 600;
const IDLE_MS = 5000;

/** `folders` and `list` are null until they have loaded. */
export const library = new Signal({ folders: null, indexing: null, photos: 0, error: null });
export const concepts = new Signal({ list: null, error: null });

export function isIndexing() {
  return ["waiting", "running"].includes(library.value.indexing?.state);
}

/** Changes whenever the set of photos may have. */
export function revision() {
  const { photos, indexing, edition } = library.value;
  return `${photos} ${edition} ${isIndexing() ? "" : indexing?.id}`;
}

export const conceptNamed = (name) => concepts.value.list?.find((c) => c.name === name);

export const pictureUrl = (photo, { size, box } = {}) =>
  url(`${photoRoute(photo)}/picture`, { size, box, edition: library.value.edition });

export const examplePictureUrl = (concept, example) =>
  url("/concepts/picture", { name: concept.name, example: example.id, edition: library.value.edition });

let timer;
let polls = 0;
const libraryChanged = changes();

export async function pollLibrary() {
  const turn = ++polls;
  let news;
  try {
    news = { ...(await get("/folders")), error: null };
    news.photos = news.folders.reduce((sum, folder) => sum + folder.photos, 0);
  } catch (error) {
    news = { error: error.message };
  }
  if (turn !== polls) return;
  if (libraryChanged(news)) library.update(news);
  clearTimeout(timer);
  if (!document.hidden) timer = setTimeout(pollLibrary, isIndexing() ? BUSY_MS : IDLE_MS);
}

const conceptsChanged = changes();

export async function loadConcepts() {
  const news = await get("/concepts").then(
    (list) => ({ list, error: null }),
    (error) => ({ error: error.message }),
  );
  if (conceptsChanged(news)) concepts.update(news);
}

/** Add or refresh a folder, or without one refresh them all. */
export async function index(folder = null) {
  const job = await post("/index", { folder });
  if (!isIndexing()) library.update({ indexing: job });
  await pollLibrary();
}

/** Load it now, and again whenever the user comes back to the page. */
export function loadLibrary() {
  // In this order, because the addresses of a concept's pictures hold the library's edition.
  const look = () => pollLibrary().then(loadConcepts);
  document.addEventListener("visibilitychange", () => document.hidden || look());
  return look();
}
