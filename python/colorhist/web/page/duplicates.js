// The groups of copies, a page at a time.

import { Latest, thumbnail } from "./api.js";
import { $, button, fill, h } from "./dom.js";
import { capital, counted, number, pixels } from "./format.js";
import { go, state, watch } from "./state.js";
import { library, onLibraryChange } from "./status.js";

const GROUPS_A_PAGE = 50;
const SHOWN_AT_FIRST = 12;

const finding = new Latest();
let groups = [];

export const shownCopies = () => groups.flat();

const area = ({ width, height }) => width * height;

function card(image, at, all) {
  const isLargest = at === 0 && area(image) > area(all[1] ?? image);
  const picture = h("img", { src: thumbnail(image), alt: "", loading: "lazy" });
  const size = h("small", {}, pixels(image), isLargest && h("b", {}, "Largest"));
  const open = () => go({ open: image.key });
  return button([picture, h("span", {}, image.path), size], open, { class: "copy", title: image.path });
}

function group(images) {
  const cards = h("div", {}, images.slice(0, SHOWN_AT_FIRST).map(card));
  if (images.length > SHOWN_AT_FIRST) {
    cards.append(button(`Show all ${number(images.length)}`, () => fill(cards, images.map(card))));
  }
  return h("li", {}, h("h3", {}, `${number(images.length)} copies`), cards);
}

function find() {
  if (state.view !== "duplicates") return finding.drop();
  const page = Math.max(parseInt(state.page) || 1, 1);
  const say = (text) => fill($("duplicates-summary"), text);
  const turn = (label, to) => button(label, () => (go({ page: to }), scrollTo(0, 0)));
  const use = (answer) => {
    groups = answer.groups;
    const found = answer.total
      ? `${counted(answer.total, "group")} of pictures that are copies of each other. Nothing here changes your files.`
      : "No picture in this library is a copy of another.";
    say(library.indexing ? `${found} More may turn up when indexing is done.` : found);
    fill($("groups"), groups.map(group));
    fill($("pages"), page > 1 && turn("Previous", page - 1), answer.next && turn("Next", page + 1));
  };
  say("Looking for copies…");
  const part = { k: GROUPS_A_PAGE, offset: (page - 1) * GROUPS_A_PAGE };
  finding.ask("duplicates", part, use, (error) => say(`${capital(error.message)}.`));
}

watch(() => [state.view, String(state.page)], find);
onLibraryChange(() => library.indexing || find());
