// Starts the parts of the page, and switches between its views.

import "./bar.js";
import "./filters.js";
import "./intake.js";
import "./picker.js";
import "./swatches.js";
import "./viewer.js";

import { $ } from "./dom.js";
import { go, isFiltered, NO_FILTERS, NO_QUERY, state, watch } from "./state.js";

const views = document.querySelectorAll("[data-view]");
for (const choice of views) choice.onclick = () => go({ view: choice.dataset.view, page: "" });
$("subject").onchange = ({ target }) => go({ subject: target.checked ? "true" : "" });
$("clear").onclick = () => go({ ...NO_QUERY, ...NO_FILTERS, subject: "" });

watch(
  () => state,
  () => {
    const isSearching = state.view !== "duplicates";
    $("search").hidden = $("panel").hidden = !isSearching;
    $("duplicates").hidden = isSearching;
    for (const choice of views) choice.ariaPressed = !choice.dataset.view === isSearching;
    $("subject").checked = state.subject === "true";
    $("subject").parentElement.hidden = Boolean(state.image) && !state.subject;
    $("clear").disabled = !(state.colors || state.image || state.subject || isFiltered());
  },
);

// On a phone the panel is a sheet that shows one part at a time, or none.
function showSheet(name) {
  $("panel").dataset.sheet = name;
  for (const tab of $("tabs").children) tab.ariaExpanded = tab.value === name;
}
for (const tab of $("tabs").children) {
  tab.onclick = () => showSheet(tab.ariaExpanded === "true" ? "" : tab.value);
}
showSheet(state.colors || state.image ? "" : "swatches");
