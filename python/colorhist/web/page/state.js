// What the page shows. It lives in the URL, and every part of the page follows it.

import { encode, token } from "./api.js";

export const NO_QUERY = { colors: "", image: "", like: [], unlike: [], region: "" };
export const NO_FILTERS = { containing: [], exclude: [], monochrome: "", folder: "" };
const EMPTY = { ...NO_QUERY, subject: "", ...NO_FILTERS, view: "", page: "", open: "" };

/** How much of a picture a color must cover for the picture to contain it. */
const CONTAINED_SHARE = 0.05;

function fromUrl() {
  const given = new URLSearchParams(location.search);
  const read = (name) => (Array.isArray(EMPTY[name]) ? given.getAll(name) : (given.get(name) ?? ""));
  return Object.fromEntries(Object.keys(EMPTY).map((name) => [name, read(name)]));
}

export const state = fromUrl();

const watchers = [];
let waiting = null; // the newest preview, while it is too soon to show it
let timer = null;
let pace = 0;

/** Calls `react` now, and whenever the value of `select` changes. */
export function watch(select, react) {
  let last;
  const check = () => {
    const now = JSON.stringify(select());
    if (now === last) return;
    last = now;
    react();
  };
  watchers.push(check);
  check();
}

function apply(changes) {
  waiting = null;
  Object.assign(state, changes);
  for (const check of watchers) check();
}

/** Changes the state, as a step that Back undoes, or in `replace` of the last one. */
export function go(changes, { replace = false } = {}) {
  const search = `?${encode({ token, ...state, ...changes })}`;
  // Closing the viewer goes back if it can, so that opening it leaves no trace in the history.
  const isOpening = Boolean(changes.open) && !state.open;
  if (replace) history.replaceState(history.state, "", search);
  else if (search !== location.search) history.pushState({ isOpening }, "", search);
  apply(changes);
}

/** Changes the state during a drag: no faster than searches come back, and not in the URL. */
export function preview(changes) {
  if (timer) return void (waiting = changes);
  timer = setTimeout(() => {
    timer = null;
    if (waiting) preview(waiting);
  }, Math.min(50 + 1.5 * pace, 500));
  apply(changes);
}

/** Tells how many milliseconds the last search took. */
export function setPace(milliseconds) {
  pace = milliseconds;
}

/** Starts another search, under the same filters. */
export const searchFor = (query) => go({ ...NO_QUERY, ...query, view: "", page: "", open: "" });

/** How much of a color counts as containing it. For a subject, that is left to the API. */
export const containedShare = () => (state.subject ? "" : CONTAINED_SHARE);

/** The filters as the API takes them. */
export const filters = () => ({
  containing: state.containing.map((word) => (state.subject ? word : `${word}:${100 * CONTAINED_SHARE}%`)).join(),
  exclude: state.exclude.join(),
  subject: state.subject,
  monochrome: state.monochrome,
  folder: state.folder,
});

/** The whole search as the API takes it. */
export function query() {
  const { colors, image, like, unlike, region } = state;
  return { colors, image, like, unlike, region, ...filters() };
}

export const isFiltered = () => Object.keys(NO_FILTERS).some((name) => state[name].length);

addEventListener("popstate", () => apply(fromUrl()));
