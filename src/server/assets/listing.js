// The pages that show a result and its code: a submission, a trial run, and the marking screen.

import { watchComments } from "./comments.js";
import { NoticeSlot, element } from "./dom.js";
import { follow, handleClicks, output } from "./results.js";

/** @param {import("./files.js").Place} place */
function goTo({ file, line }) {
  const listing = [...document.querySelectorAll(".listing")].find((it) => it.dataset.name === file);
  const row = listing?.querySelector(`[data-line="${line}"]`);
  if (!row) return;
  row.tabIndex = -1;
  row.focus();
}

const slot = element("div", { role: "alert" });
output.before(slot);
const notice = new NoticeSlot(slot, "notice bad");
handleClicks(goTo, notice);
if (document.getElementById("comment-form")) watchComments();
if (output.querySelector("[data-pending]") && !document.getElementById("rubric")) {
  follow(location.pathname, notice).then(
    () => location.reload(),
    (failure) => notice.showFailure("action", failure),
  );
}
