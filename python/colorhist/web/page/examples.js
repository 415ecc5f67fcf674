// The images that are being searched by.

import { ask, imagePath, thumbnail } from "./api.js";
import { $, button, cover, fill, h, icon, iconButton, toast } from "./dom.js";
import { capital } from "./format.js";
import { replaceAll } from "./mix.js";
import { go, searchFor, state, watch } from "./state.js";

const MOST_MARKED = 20; // the API's limit
const HINT = "Mark results with + or − to refine the search";

export const isByExample = () => Boolean(state.image) && !state.region;

function setExamples([image = "", ...like], unlike) {
  searchFor(image ? { image, like: like.slice(-MOST_MARKED), unlike: unlike.slice(-MOST_MARKED) } : {});
}

function without(key) {
  const others = (keys) => keys.filter((other) => other !== key);
  return isByExample() ? [others([state.image, ...state.like]), others(state.unlike)] : [[], []];
}

/** Adds a good example, or starts a search by it. */
export function more(key) {
  const [like, unlike] = without(key);
  setExamples([...like, key], unlike);
}

/** Adds a bad example. If there is no good one yet, the best other of the `hits` stands in. */
export function less(key, hits) {
  const [like, unlike] = without(key);
  const best = hits.find((hit) => hit.key !== key && !unlike.includes(hit.key));
  setExamples(like.length || !best ? like : [best.key], [...unlike, key]);
}

function chip(key, isLiked) {
  const label = state.region ? "the region" : isLiked ? "a good example" : "a bad example";
  const picture = button(
    [
      h("img", { src: thumbnail({ key }), alt: "", onerror: ({ target }) => target.remove() }),
      state.region && cover(h("span", { class: "box" }), state.region.split(",").map(Number)),
    ],
    () => go({ open: key }),
    { class: "picture", "aria-label": `Open ${label}` },
  );
  const drop = iconButton("close", `Remove ${label}`, () => setExamples(...without(key)));
  return h("div", { class: isLiked ? "example" : "example unliked" }, picture, !isLiked && icon("minus"), drop);
}

async function usePalette() {
  try {
    replaceAll((await ask(imagePath(state.image))).palette);
  } catch (error) {
    toast(capital(error.message));
  }
}

const paletteButton = button([icon("drop"), "Use its palette"], usePalette);

watch(
  () => [state.image, state.like, state.unlike, state.region],
  () => {
    const { image, like, unlike, region } = state;
    $("examples").hidden = !image;
    fill(
      $("examples"),
      image && [image, ...like].map((key) => chip(key, true)),
      unlike.map((key) => chip(key, false)),
      image && !region && paletteButton,
      image && h("p", { class: "wide" }, region ? "Looking for this region, at any size" : HINT),
    );
  },
);
