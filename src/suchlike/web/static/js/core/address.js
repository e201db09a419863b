// The page's state, which lives in the address bar: #matches?like=12+40@8,8,64,64&not=7

import { Signal } from "./signal.js";

const VIEWS = ["photos", "matches", "concepts", "folders"];
const UNDO_STEPS = 100;

export const NO_SEARCH = { like: [], not: [], concept: null, strictness: null, zoom: null };

export const hasSearch = (state) => state.like.length > 0 || state.concept !== null;

const readPhoto = (text) => (/^\d+$/.test(text) ? Number(text) : text);

function readExamples(text) {
  return (text ?? "").split(" ").flatMap((word) => {
    const [, photo, box] = word.match(/^([\w.-]+)(?:@(\d+,\d+,\d+,\d+))?$/) ?? [];
    return photo ? [{ photo: readPhoto(photo), box: box?.split(",").map(Number) ?? null }] : [];
  });
}

const writeExamples = (examples) =>
  examples.map(({ photo, box }) => (box ? `${photo}@${box}` : photo)).join("+") || null;

function read(hash) {
  const [, view, query] = hash.match(/^#?([^?]*)\??(.*)$/s);
  const given = new URLSearchParams(query);
  const strictness = Number.parseFloat(given.get("strictness"));
  return {
    view: VIEWS.includes(view) ? view : "photos",
    like: readExamples(given.get("like")),
    not: readExamples(given.get("not")),
    concept: given.get("concept") || null,
    strictness: Math.abs(strictness) <= 1 ? strictness : null,
    zoom: given.has("zoom") ? given.get("zoom") === "on" : null,
    edit: given.get("edit") || null,
    open: readExamples(given.get("open"))[0]?.photo ?? null,
  };
}

function write(state) {
  const parts = Object.entries({
    concept: state.concept && encodeURIComponent(state.concept),
    like: writeExamples(state.like),
    not: writeExamples(state.not),
    strictness: state.strictness,
    zoom: state.zoom === null ? null : state.zoom ? "on" : "off",
    edit: state.edit && encodeURIComponent(state.edit),
    open: state.open,
  }).filter(([, value]) => value !== null);
  return `#${state.view}${parts.length ? "?" : ""}${parts.map((p) => p.join("=")).join("&")}`;
}

export const address = new Signal(read(location.hash));
addEventListener("popstate", () => address.set(read(location.hash)));

export const linkTo = (changes) => write({ ...address.value, ...changes });

// Undo steps and the scroll position ride with the history entry, so reload keeps them too.
export const remembered = () => history.state ?? {};

export function remember(changes) {
  history.replaceState({ ...remembered(), ...changes }, "");
}

export function go(changes, { replace = false, keep = {} } = {}) {
  const hash = linkTo(changes);
  const method = replace || hash === location.hash ? "replaceState" : "pushState";
  history[method]({ ...remembered(), opened: false, ...keep }, "", hash);
  address.set(read(hash));
}

/** Change the search, as a step that can be undone. */
export function revise(changes) {
  if (linkTo(changes) === linkTo({})) return;
  const undo = [...(remembered().undo ?? []), linkTo({})].slice(-UNDO_STEPS);
  go(changes, { keep: { undo } });
}

export const canUndo = () => remembered().undo?.length > 0;

export function undo() {
  if (!canUndo()) return;
  const steps = remembered().undo;
  const before = read(steps.at(-1));
  const open = address.value.open === null ? null : before.open;
  go({ ...before, open }, { keep: { undo: steps.slice(0, -1) } });
}
