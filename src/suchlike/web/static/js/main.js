// Puts the page together, and shows the view that the address names.

import { address } from "./address.js";
import { banners } from "./banners.js";
import { conceptsView } from "./concepts.js";
import { h } from "./dom.js";
import { acceptDrops } from "./dropping.js";
import { folders } from "./folders.js";
import { header } from "./header.js";
import { installKeys } from "./keys.js";
import { loadLibrary } from "./library.js";
import { matches } from "./matches.js";
import { watchSearch } from "./search.js";
import { follow } from "./signal.js";
import { timeline } from "./timeline.js";
import { toasts } from "./toast.js";
import { tray } from "./tray.js";
import { installViewer } from "./viewer.js";

const views = { photos: timeline, matches, concepts: conceptsView, folders };
const currentView = () => views[address.value.view];

// Views that are not on show keep their size, and so their layout and their scroll position.
const main = h("main", {}, Object.values(views).map((view) => view.element));
document.body.append(header, banners, tray, main, toasts);

let shown = null;
follow([address], () => {
  const view = currentView();
  if (view === shown) return;
  const byKeys = Boolean(shown?.grid?.element.matches(".by-keys"));
  for (const other of Object.values(views)) other.element.inert = other !== view;
  if (shown && !header.contains(document.activeElement)) {
    (view.grid?.element ?? view.element).focus({ preventScroll: true });
    if (byKeys) view.grid?.element.classList.add("by-keys");
  }
  shown = view;
});

installViewer(() => currentView().grid);
installKeys(currentView);
acceptDrops();
await loadLibrary();
watchSearch(() => matches.grid.reach());
