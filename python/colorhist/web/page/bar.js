// The bar of chosen colors, whose dividers drag.

import { textOn } from "./color.js";
import { $, fill, h, iconButton } from "./dom.js";
import { capital } from "./format.js";
import { arrowKeys, drag } from "./gestures.js";
import { edge, LEAST_AMOUNT, mix, moveEdge, onMix, remove, select, settle } from "./mix.js";

const bar = $("bar");
let segments = [];
let dividers = [];

function segment(at) {
  const choose = h("button", { class: "choose", onclick: () => select(at) }, h("b"), h("span"));
  const drop = () => {
    remove(at);
    (bar.querySelector(".choose") ?? $("choose")).focus({ preventScroll: true });
  };
  return h("div", { class: "segment" }, choose, iconButton("close", "Remove", drop));
}

const divider = (at) =>
  h("div", {
    class: "divider",
    role: "slider",
    tabindex: 0,
    "aria-valuemin": LEAST_AMOUNT,
    onpointerdown: (down) => drag(down, bar, { move: (x) => moveEdge(at, 100 * x), end: settle }),
    ...arrowKeys({
      move: (dx, dy, isFine) => moveEdge(at, edge(at) + (dx - dy) * (isFine ? 1 : 5)),
      end: settle,
    }),
  });

onMix(() => {
  const { colors, selected } = mix;
  bar.hidden = !colors.length;
  // Elements stay while their number does, or a divider would be pulled from under the pointer.
  if (segments.length !== colors.length) {
    segments = colors.map((_, at) => segment(at));
    dividers = colors.map((_, at) => at && divider(at));
    fill(bar, segments.flatMap((element, at) => [dividers[at], element]));
  }
  colors.forEach(({ hex, name, amount }, at) => {
    const [choose, drop] = segments[at].children;
    Object.assign(segments[at].style, { flexGrow: amount, background: hex, color: textOn(hex) });
    choose.firstChild.textContent = `${amount}%`;
    choose.lastChild.replaceChildren(capital(name), h("small", {}, hex));
    choose.ariaLabel = `${name}, ${hex}, ${amount}%`;
    choose.ariaPressed = at === selected && colors.length > 1;
    drop.ariaLabel = drop.title = `Remove ${name}`;
    if (!at) return;
    const before = colors[at - 1];
    Object.assign(dividers[at], {
      ariaLabel: `Between ${before.name} and ${name}`,
      ariaValueNow: before.amount,
      ariaValueMax: before.amount + amount - LEAST_AMOUNT,
      ariaValueText: `${before.amount}% ${before.name}, ${amount}% ${name}`,
    });
  });
});
