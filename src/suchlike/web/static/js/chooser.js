// Choosing a folder to add, by browsing or by typing its path.

import { address, go } from "./address.js";
import { get } from "./api.js";
import { button } from "./controls.js";
import { openDialog, textField } from "./dialog.js";
import { fill, h } from "./dom.js";
import { icon } from "./icons.js";
import { index } from "./library.js";

export function chooseFolder() {
  const path = textField("Folder", { placeholder: "Type a path, or choose below" });
  const places = h("nav.places", { "aria-label": "Places" });
  const trail = h("nav.trail", { "aria-label": "Folders above" });
  const list = h(".subfolders", { role: "group", "aria-label": "Folders inside" });
  const problem = h("p.problem", { role: "alert" });
  let here = null;
  let turns = 0;

  // What is shown of a name that is not UTF-8 is not exact, but its URI is.
  const chosen = () => (path.input.value === here?.path ? here.uri : path.input.value.trim());

  const entry = (folder, kind, symbol) =>
    h(
      `button.${kind}`,
      { type: "button", title: folder.path, onclick: () => browse(folder.uri, true) },
      symbol && icon(symbol),
      h("bdi", {}, folder.name),
    );

  async function browse(folder, byClick = false) {
    const turn = ++turns;
    const typed = path.input.value;
    try {
      const listing = await get("/directories", { folder });
      if (turn !== turns) return;
      here = listing.trail.at(-1);
      problem.textContent = "";
      if (path.input.value === typed) path.input.value = here.path;
      if (!folder && path.input.value === here.path) path.input.select();
      fill(places, listing.places.map((place) => entry(place, "place", "folder")));
      fill(trail, listing.trail.map((step) => entry(step, "step")));
      fill(list, listing.folders.map((child) => entry(child, "subfolder", "folder")));
      if (!listing.folders.length) fill(list, h("p.quiet", {}, "No folders inside this one."));
      list.scrollTop = 0;
      trail.scrollLeft = trail.scrollWidth;
      if (byClick) (list.querySelector("button") ?? confirm).focus();
    } catch (error) {
      if (turn === turns) problem.textContent = error.message;
    }
  }

  async function add() {
    turns += 1;
    try {
      await index(chosen());
      dialog.close();
      if (address.value.view !== "folders") go({ view: "photos" });
    } catch (error) {
      problem.textContent = error.message;
    }
  }

  list.onkeydown = (event) => {
    const next = { ArrowDown: "nextSibling", ArrowUp: "previousSibling" }[event.key];
    if (!next) return;
    event.preventDefault();
    event.target[next]?.focus();
  };
  const onsubmit = (event) => {
    event.preventDefault();
    add();
  };
  const confirm = button("Add this folder", add, { kind: "primary" });
  const dialog = openDialog({
    title: "Add a folder of photos",
    wide: true,
    body: [
      h("form", { onsubmit }, path.element, problem),
      h(".chooser", {}, places, h(".browser", {}, trail, list)),
    ],
    actions: [
      h("span.option.quiet", {}, "The folders inside it are added too."),
      button("Cancel", () => dialog.close()),
      confirm,
    ],
  });
  browse();
}
