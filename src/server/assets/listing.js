// The pages of one submission and of one trial run.

import { NoticeSlot, element } from "./dom.js";
import { openEditor } from "./files.js";
import { citedPlaces, follow, handleClicks, output } from "./results.js";

export function openListing() {
  const slot = element("div", { role: "alert" });
  output.before(slot);
  const notice = new NoticeSlot(slot, "notice bad");
  const editors = new Map();
  for (const listing of document.querySelectorAll(".editor > pre[data-name]")) {
    const { name } = listing.dataset;
    const editor = openEditor(listing.parentElement, name, { text: listing.textContent });
    editor.mark(citedPlaces().filter((place) => place.file === name));
    editors.set(name, editor);
    listing.hidden = true;
  }
  handleClicks((place) => editors.get(place.file)?.goTo(place), notice);
  if (output.querySelector("[data-pending]")) {
    follow(location.pathname, notice).then(
      () => location.reload(),
      (failure) => notice.showFailure("action", failure),
    );
  }
}
