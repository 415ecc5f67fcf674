// A table of colors to start from.

import { Latest } from "./api.js";
import { oklchToHex, textOn } from "./color.js";
import { $, fill, h } from "./dom.js";
import { capital } from "./format.js";
import { arrowKeys, clamp } from "./gestures.js";
import { add, mix, onMix, remove } from "./mix.js";

// Each column's OKLCh hue, and the lightness at which it is most itself.
const HUES = [
  [27, 0.58], [48, 0.69], [72, 0.78], [98, 0.87], [125, 0.77], [146, 0.63],
  [185, 0.67], [228, 0.7], [255, 0.57], [275, 0.49], [310, 0.54], [355, 0.63],
];
// Each row's way from there toward white (above 0) or black, and its chroma.
const ROWS = [[0.78, 0.045], [0.42, 0.11], [0, 0.21], [-0.3, 0.15], [-0.64, 0.09], [-0.05, 0.055]];

const shade = ([hue, own], [way, chroma]) =>
  oklchToHex(own + way * (way > 0 ? 0.98 - own : own - 0.16), chroma, hue);
const gray = (_, at) => oklchToHex(at < HUES.length - 1 ? 1 - 0.076 * at : 0, 0, 0);
const VALUES = [...ROWS.flatMap((row) => HUES.map((hue) => shade(hue, row))), ...HUES.map(gray)];

const names = new Map();

function toggle(hex) {
  const at = mix.colors.findIndex((color) => color.hex === hex);
  if (at >= 0) remove(at);
  else add({ hex, name: names.get(hex) ?? hex });
}

const swatches = VALUES.map((hex, at) =>
  h("button", {
    style: { background: hex, "--mark": textOn(hex) },
    tabindex: at ? -1 : 0,
    "aria-label": hex,
    onclick: () => toggle(hex),
    onfocus: () => swatches.forEach((other, place) => (other.tabIndex = place === at ? 0 : -1)),
    ...arrowKeys({
      move: (dx, dy) => swatches[clamp(at + dx + dy * HUES.length, 0, VALUES.length - 1)].focus(),
    }),
  }),
);
fill($("swatches"), swatches);

new Latest().ask("colors", { colors: VALUES.join() }, (named) => {
  for (const { hex, name } of named) {
    const swatch = swatches[VALUES.indexOf(hex)];
    names.set(hex, name);
    swatch.ariaLabel = swatch.title = `${capital(name)}, ${hex}`;
  }
});

onMix(() => {
  const chosen = new Set(mix.colors.map(({ hex }) => hex));
  swatches.forEach((swatch, at) => {
    const pressed = String(chosen.has(VALUES[at]));
    if (swatch.ariaPressed !== pressed) swatch.ariaPressed = pressed;
  });
});
