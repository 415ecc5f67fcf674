// Loads the grid's thumbnails: those that the server has ready all at once, and the rest one by one.

import { ask, thumbnail } from "./api.js";

const MOST_AT_ONCE = 100; // the API's limit
const MOST_KEPT = 600;

const kept = new Map(); // data URLs, the one used last at the end
const waiting = new Map(); // hits, by their elements
let isLoading = false;

const nameOf = ({ key, version }) => `${key} ${version}`;

function keep(hit, url) {
  kept.delete(nameOf(hit));
  kept.set(nameOf(hit), url);
  if (kept.size > MOST_KEPT) kept.delete(kept.keys().next().value);
  return url;
}

/** The quickest address of a hit's thumbnail. */
export const quickest = (hit) => kept.get(nameOf(hit)) ?? thumbnail(hit);

async function loadWaiting() {
  while (waiting.size) {
    const batch = [...waiting].slice(0, MOST_AT_ONCE);
    const body = JSON.stringify(batch.map(([, { key }]) => key));
    const ready = await ask("thumbnails", {}, { method: "POST", body }).catch(() => ({}));
    for (const [image, hit] of batch) {
      if (ready[hit.key]) keep(hit, ready[hit.key]);
      if (waiting.delete(image)) image.src = quickest(hit);
    }
  }
  isLoading = false;
}

/** Gives an <img> the thumbnail of a hit, now or soon. */
export function load(image, hit) {
  const url = kept.get(nameOf(hit));
  if (url) return void (image.src = keep(hit, url));
  waiting.set(image, hit);
  if (!isLoading) queueMicrotask(loadWaiting);
  isLoading = true;
}

/** Gives up on an <img> that is no longer shown. */
export function cancel(image) {
  waiting.delete(image);
  if (!image.complete) image.removeAttribute("src"); // which ends its request
}
