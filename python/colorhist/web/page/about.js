// What the viewer says beside a picture: why it matched, its palette, and its copies.

import { imagePath, Latest, thumbnail } from "./api.js";
import { $, button, dot, fill, h, icon, iconButton, toast } from "./dom.js";
import { capital, percent, pixels } from "./format.js";
import { mix, replaceAll } from "./mix.js";
import { go, state } from "./state.js";
import { wordColor } from "./words.js";

const MOST_COPIES = 24;
const LEAST_SHARED = 0.03;

const [comparing, copying] = [new Latest(), new Latest()];

const heading = (title, extra) => h("header", {}, h("h3", {}, title), extra);

/** A color's share of this picture, with a tick at the share that the query has. */
function meter({ hex, name, share, wanted, label }) {
  const bar = h("span", { class: "meter", style: { "--color": hex, "--share": share } });
  if (wanted) bar.append(h("i", { style: { left: percent(Math.max(wanted, 0.01)) } }));
  const amounts = [h("b", {}, percent(share)), wanted && h("small", {}, ` · ${label} ${percent(wanted)}`)];
  return h("li", {}, h("span", {}, capital(name)), h("span", {}, amounts), bar);
}

export function showWhy(hit, rank, details) {
  comparing.drop();
  if (hit?.score === undefined) return fill($("why"));
  const explain = (text, colors = []) =>
    fill(
      $("why"),
      heading("Why it matched", h("small", {}, `No. ${rank} · score ${hit.score.toFixed(2)}`)),
      h("p", {}, text),
      h("ul", {}, colors.map(meter)),
    );
  if (hit.shares) {
    const colors = Object.entries(hit.shares).map(([color, share]) => {
      const chosen = mix.colors.find((other) => other.color === color);
      const { hex = wordColor(color), name = color, amount = 0 } = chosen ?? {};
      return { hex, name, share, wanted: amount / 100, label: "asked for" };
    });
    const whose = state.subject ? "the subject" : "the picture";
    return explain(`How much of ${whose} has each color:`, colors);
  }
  if (hit.box) return explain("The outlined part has the colors of your region.");
  const alike = "Its colors, texture and layout are like your example’s.";
  explain(alike);
  if (!details) return;
  comparing.ask(imagePath(state.image), {}, (example) => {
    const shared = Object.entries(details.words)
      .map(([name, share]) => ({ hex: wordColor(name), name, share, wanted: example.words[name] ?? 0, label: "example" }))
      .filter(({ share, wanted }) => Math.min(share, wanted) >= LEAST_SHARED);
    explain(alike, shared.slice(0, 4));
  });
}

async function copy(hex) {
  try {
    await navigator.clipboard.writeText(hex);
    toast(`Copied ${hex}`);
  } catch {
    toast(`This browser does not let the page copy ${hex}.`);
  }
}

export function showPalette(palette) {
  if (!palette) return fill($("palette"));
  const stripe = ({ hex, share }) => h("i", { style: { background: hex, "flex-grow": share } });
  const row = (color) => {
    const { hex, name, share } = color;
    const label = [dot(hex), h("span", {}, capital(name)), h("code", {}, hex), h("small", {}, percent(share))];
    return h(
      "li",
      {},
      button(label, () => copy(hex), { class: "row", title: "Copy", "aria-label": `Copy ${name}, ${hex}` }),
      iconButton("search", `Search for ${name}, ${hex}`, () => replaceAll([color])),
    );
  };
  fill(
    $("palette"),
    heading("Palette", button([icon("search"), "Search by palette"], () => replaceAll(palette), { class: "link" })),
    h("div", { class: "stripes" }, palette.map(stripe)),
    h("ul", {}, palette.map(row)),
  );
}

export function showCopies(key) {
  fill($("copies"));
  const card = (hit) =>
    button(
      [h("img", { src: thumbnail(hit), alt: "" }), h("span", {}, hit.name), h("small", {}, pixels(hit))],
      () => go({ open: hit.key }, { replace: true }),
      { class: "copy", title: hit.name },
    );
  copying.ask("search", { image: key, copies: true, k: MOST_COPIES }, ({ hits }) => {
    const others = hits.filter((hit) => hit.key !== key);
    const list = others.length ? h("div", {}, others.map(card)) : h("p", {}, "None in this library.");
    fill($("copies"), heading("Copies"), list);
  });
}
