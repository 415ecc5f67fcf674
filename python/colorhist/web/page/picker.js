// The fine picker, which changes the selected color, and the field for typed ones.

import { hexToHsv, hsvToHex } from "./color.js";
import { $ } from "./dom.js";
import { percent } from "./format.js";
import { arrowKeys, clamp, drag } from "./gestures.js";
import { enter, mix, onMix, recolor, settle } from "./mix.js";

const [shade, hue, typed] = [$("shade"), $("hue"), $("typed")];
let hsv = { hue: 205, saturation: 0.7, value: 0.8 };

function set(changes) {
  hsv = { ...hsv, ...changes };
  recolor(hsvToHex(hsv));
}

onMix(() => {
  const hex = mix.colors[mix.selected]?.hex;
  if (hex && hex !== hsvToHex(hsv)) hsv = hexToHsv(hex, hsv.hue);
  const { saturation, value } = hsv;
  const look = { "--hue": hsv.hue, "--x": saturation, "--y": 1 - value, "--color": hsvToHex(hsv) };
  for (const entry of Object.entries(look)) shade.parentElement.style.setProperty(...entry);
  hue.value = hsv.hue;
  shade.ariaValueNow = Math.round(100 * saturation);
  shade.ariaValueText = `saturation ${percent(saturation)}, brightness ${percent(value)}`;
});

shade.onpointerdown = (down) =>
  drag(down, shade, { move: (x, y) => set({ saturation: x, value: 1 - y }), end: settle });

function nudge(dx, dy, isFine) {
  const step = isFine ? 0.01 : 0.05;
  set({ saturation: clamp(hsv.saturation + dx * step), value: clamp(hsv.value - dy * step) });
}
Object.assign(shade, arrowKeys({ move: nudge, end: settle }));

hue.oninput = () => set({ hue: hue.valueAsNumber });
hue.onchange = settle;

$("typing").onsubmit = async (event) => {
  event.preventDefault();
  if (typed.value.trim() && (await enter(typed.value))) typed.value = "";
};
