// The conversions that the pickers need. Reading and naming colors is the server's job.

import { clamp } from "./gestures.js";

const toHex = (rgb) =>
  "#" + rgb.map((part) => Math.round(255 * clamp(part)).toString(16).padStart(2, "0")).join("");
const fromHex = (hex) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16) / 255);
const encode = (light) => (light > 0.0031308 ? 1.055 * light ** (1 / 2.4) - 0.055 : 12.92 * light);
const decode = (part) => (part > 0.04045 ? ((part + 0.055) / 1.055) ** 2.4 : part / 12.92);

export function hsvToHex({ hue, saturation, value }) {
  const channel = (n) => {
    const k = (n + hue / 60) % 6;
    return value * (1 - saturation * clamp(Math.min(k, 4 - k)));
  };
  return toHex([5, 3, 1].map(channel));
}

/** A gray has no hue of its own, and gets `hue`. */
export function hexToHsv(hex, hue) {
  const [r, g, b] = fromHex(hex);
  const value = Math.max(r, g, b);
  const span = value - Math.min(r, g, b);
  const sector = value === r ? (g - b) / span : value === g ? 2 + (b - r) / span : 4 + (r - g) / span;
  return { hue: span ? (60 * sector + 360) % 360 : hue, saturation: value && span / value, value };
}

/** White if that has the contrast that WCAG asks for on a color, or else black. */
export function textOn(hex) {
  const [r, g, b] = fromHex(hex).map(decode);
  return 0.2126 * r + 0.7152 * g + 0.0722 * b > 0.183 ? "#000" : "#fff";
}

/** An OKLCh color, with less chroma if sRGB has no room for it. */
export function oklchToHex(lightness, chroma, hue) {
  const angle = (hue * Math.PI) / 180;
  const [a, b] = [chroma * Math.cos(angle), chroma * Math.sin(angle)];
  const l = (lightness + 0.3963377774 * a + 0.2158037573 * b) ** 3;
  const m = (lightness - 0.1055613458 * a - 0.0638541728 * b) ** 3;
  const s = (lightness - 0.0894841775 * a - 1.291485548 * b) ** 3;
  const light = [
    4.0767416621 * l - 3.3077115913 * m + 0.2309699292 * s,
    -1.2684380046 * l + 2.6097574011 * m - 0.3413193965 * s,
    -0.0041960863 * l - 0.7034186147 * m + 1.707614701 * s,
  ];
  const fits = chroma < 0.005 || light.every((part) => part >= 0 && part <= 1);
  return fits ? toHex(light.map(encode)) : oklchToHex(lightness, chroma - 0.005, hue);
}
