// Puts the page together, and shows the view that the address names.

import { address } from "./core/address.js";
import { banners } from "./frame/banners.js";
import { burstsView } from "./overviews/bursts.js";
import { conceptsView } from "./concepts/concepts.js";
import { duplicatesView } from "./overviews/duplicates.js";
import { exploreView } from "./overviews/explore.js";
import { guardClicks } from "./core/clicks.js";
import { h, rescueFocus } from "./core/dom.js";
import { acceptDrops } from "./search/dropping.js";
import { folders } from "./folders/folders.js";
import { header } from "./frame/header.js";
import { installKeys } from "./core/keys.js";
import { library, loadLibrary } from "./core/library.js";
import { matches } from "./search/matches.js";
import { outliersView } from "./overviews/outliers.js";
import { watchExamples } from "./search/reviving.js";
import { watchSearch } from "./search/search.js";
import { selectionBar } from "./acting/bar.js";
import { changes, follow } from "./core/signal.js";
import { retryFailed } from "./grid/thumbnails.js";
import { timeline } from "./photos/timeline.js";
import { toasts } from "./widgets/toast.js";
import { tray } from "./search/tray.js";
import { installViewer } from "./photos/viewer.js";

const views = {
  photos: timeline,
  matches,
  explore: exploreView,
  outliers: outliersView,
  concepts: conceptsView,
  duplicates: duplicatesView,
  bursts: burstsView,
  folders,
};
const currentView = () => views[address.value.view];

// Views that are not on show keep their size, and so their layout and their scroll position.
const main = h("main", {}, Object.values(views).map((view) => view.element));
document.body.append(header, banners, tray, main, selectionBar, toasts);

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

// A drive that has come back, or a refresh, may have brought the files of pictures that failed.
const filesChanged = changes();
library.watch(() => {
  const { folders, jobs, settled } = library.value;
  const away = folders?.map((folder) => [folder.away, folder.away_inside]);
  if (filesChanged(away, settled, jobs.findLast((job) => job.state === "done")?.id)) retryFailed();
});

guardClicks();
rescueFocus();
installViewer(() => currentView().grid);
installKeys(currentView);
acceptDrops();
watchExamples();
await loadLibrary();
watchSearch(() => matches.grid.reach());
