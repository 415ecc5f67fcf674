// Searches whenever the query changes, and feeds the grid.

import { Latest } from "./api.js";
import { $, button, fill, h, iconButton } from "./dom.js";
import { isByExample, less, more } from "./examples.js";
import { capital } from "./format.js";
import { Grid } from "./grid.js";
import { go, isFiltered, NO_FILTERS, NO_QUERY, query, setPace, state, watch } from "./state.js";
import { library, onLibraryChange } from "./status.js";

const FIRST_PAGE = 72;
const LATER_PAGES = 200;
// After new results, wait this many milliseconds for more of them. A slider may still be moving.
const SETTLING = 250;
const ORDERS = {
  sorted: "sorted by color",
  colors: "best match first",
  containing: "most of those colors first",
  example: "most alike first",
  region: "best match for the region first",
};

const searching = new Latest();
const tools = h("div", { class: "tools" });
let next = null; // the offset of the next page, unless there is none or it is on its way
let settling;
let tell = () => {};

/** Calls `listener` when the grid has other hits, or more. */
export const onResults = (listener) => (tell = listener);

export const grid = new Grid($("grid"), { open: ({ key }) => go({ open: key }), point, more: loadMore });

function point({ key, name }, tile) {
  const action = (name, label, onclick) => iconButton(name, label, onclick, { tabindex: -1 });
  fill(
    tools,
    h("span", {}, name),
    isByExample() && action("minus", "Less like this", () => less(key, grid.hits)),
    action(isByExample() ? "plus" : "search", "More like this", () => more(key)),
  );
  tile.append(tools);
}

function explain(title, text, action) {
  $("empty").hidden = false;
  fill($("empty"), h("h2", {}, title), h("p", {}, text), action);
}

function explainEmpty() {
  if (isFiltered()) {
    const clear = button("Remove the filters", () => go(NO_FILTERS));
    explain("No pictures match", "Nothing in the library passes all of these filters.", clear);
  } else if (library.indexing) {
    explain("Getting started", "Pictures appear here as soon as they are indexed.");
  } else if (library.count) {
    explain("No pictures match", "Try other colors, or another image.");
  } else {
    explain("No pictures here", "The library has no image that could be read.");
  }
}

function search({ glides = false } = {}) {
  const started = performance.now();
  next = null;
  clearTimeout(settling);
  $("grid").ariaBusy = true;
  const draw = (hits, isComplete) => {
    $("grid").ariaBusy = false;
    $("fresh").hidden = $("empty").hidden = true;
    tools.remove();
    scrollTo(0, 0);
    grid.replace(hits, isComplete, glides);
    tell();
  };
  const use = (page) => {
    setPace(performance.now() - started);
    $("order").textContent = page.hits.length ? `· ${ORDERS[page.kind]}` : "";
    draw(page.hits, page.next === null);
    if (!page.hits.length) explainEmpty();
    settling = setTimeout(() => take({ ...page, hits: [] }), SETTLING);
  };
  const fail = (error) => {
    if (!error.status) return; // the banner says so, and the pictures may as well stay
    draw([], true);
    const restart = button("Start over", () => go({ ...NO_QUERY, ...NO_FILTERS, subject: "" }));
    explain("This search did not work", `${capital(error.message)}.`, restart);
  };
  searching.ask("search", { ...query(), k: FIRST_PAGE }, use, fail);
}

function take(page) {
  next = page.next;
  grid.append(page.hits, next === null);
  if (page.hits.length) tell();
}

function loadMore() {
  if (next === null) return;
  const offset = next;
  next = null;
  searching.ask("search", { ...query(), k: LATER_PAGES, offset }, take, () => (next = offset));
}

watch(query, () => search({ glides: true }));
$("fresh").onclick = () => search();
$("skip").onclick = () => grid.focus();
onLibraryChange(() => {
  // Nothing moves under somebody who is looking at it.
  const isLooking = scrollY > 100 || state.open || $("grid").matches(":hover, :focus-within");
  if (isLooking && grid.hits.length && $("grid").ariaBusy !== "true") $("fresh").hidden = false;
  else search();
});
