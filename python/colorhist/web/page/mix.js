// The chosen colors: each is { color, hex, name, amount }, and the amounts add up to 100.

import { ask, Latest } from "./api.js";
import { toast } from "./dom.js";
import { capital } from "./format.js";
import { NO_QUERY, preview, searchFor, state, watch } from "./state.js";

export const MOST_COLORS = 5;
export const LEAST_AMOUNT = 5;

/** `selected` is the position of the color that the fine picker changes. */
export const mix = { colors: [], selected: 0 };

const listeners = [];
const reading = new Latest();
let written = ""; // what `mix` is as text

export function onMix(listener) {
  listeners.push(listener);
  listener();
}

function show(colors, selected = mix.selected) {
  Object.assign(mix, { colors, selected: Math.max(Math.min(selected, colors.length - 1), 0) });
  for (const listener of listeners) listener();
}

/** Colors with a `share` on any scale, in whole percentages that leave each room to be seen. */
function balanced(colors) {
  const total = colors.reduce((sum, { share }) => sum + share, 0);
  const amounts = colors.map(({ share }) => Math.max(Math.round((100 * share) / total), LEAST_AMOUNT));
  amounts[amounts.indexOf(Math.max(...amounts))] += 100 - amounts.reduce((a, b) => a + b, 0);
  return colors.map(({ hex, name, color = hex }, at) => ({ color, hex, name, amount: amounts[at] }));
}

const asShares = (colors) => colors.map((color) => ({ ...color, share: color.amount }));

function change(colors, selected, isFinal = true) {
  written = colors.map(({ color, amount }) => `${color}:${amount}`).join();
  show(colors, selected);
  if (isFinal) searchFor({ colors: written });
  else preview({ ...NO_QUERY, colors: written });
}

/** Ends a drag. */
export const settle = () => mix.colors.length && change(mix.colors);

export const select = (at) => show(mix.colors, at);

export const replaceAll = (colors) => change(balanced(colors.slice(0, MOST_COLORS)), 0);

/** Adds a color with an equal part, or puts it in place of the selected one if there is no room. */
export function add({ hex, name, color = hex }) {
  const { colors, selected } = mix;
  const known = colors.findIndex((other) => other.hex === hex);
  if (known >= 0) return select(known);
  if (colors.length >= MOST_COLORS) {
    toast(`${MOST_COLORS} colors is the most, so this one replaced ${colors[selected].name}.`);
    return change(colors.with(selected, { ...colors[selected], color, hex, name }));
  }
  const share = 100 / (colors.length || 1);
  change(balanced([...asShares(colors), { color, hex, name, share }]), colors.length);
}

export const remove = (at) => change(balanced(asShares(mix.colors.toSpliced(at, 1))));

/** Gives the selected color another value, during a drag. Its name follows from the server. */
export function recolor(hex) {
  const old = mix.colors[mix.selected] ?? { amount: 100, name: "" };
  const color = { ...old, color: hex, hex, isRenaming: true };
  change(mix.colors.toSpliced(mix.selected, 1, color), mix.selected, false);
}

/** The percentage at which the color at `at` starts. */
export const edge = (at) => mix.colors.slice(0, at).reduce((sum, { amount }) => sum + amount, 0);

/** Moves that edge, during a drag. */
export function moveEdge(at, to) {
  const [left, right] = mix.colors.slice(at - 1, at + 1);
  const both = left.amount + right.amount;
  const amount = Math.min(Math.max(Math.round(to) - edge(at - 1), LEAST_AMOUNT), both - LEAST_AMOUNT);
  const pair = [{ ...left, amount }, { ...right, amount: both - amount }];
  change(mix.colors.toSpliced(at - 1, 2, ...pair), mix.selected, false);
}

/** Takes typed or pasted text: one color is added, and a list replaces all. */
export async function enter(text) {
  // Design tools copy hex values with spaces or dashes between them, and often without a #.
  const isHexList = /^[\s,;-]*(#?[\da-f]{6}\b[\s,;-]*|#[\da-f]{3}\b[\s,;-]*)+$/i.test(text);
  const colors = isHexList ? text.match(/[\da-f]+/gi).map((digits) => `#${digits}`).join() : text;
  try {
    const found = await ask("colors", { colors: colors.trim().replace(/\s*\n\s*/g, ",") });
    if (found.length > MOST_COLORS) toast(`Kept the first ${MOST_COLORS} colors.`);
    if (found.length > 1) replaceAll(found);
    else add(found[0]);
    return true;
  } catch (error) {
    toast(capital(error.message));
    return false;
  }
}

function rename(named) {
  const renamed = (color) => {
    const found = named.find(({ hex }) => hex === color.hex);
    return found && color.isRenaming ? { ...color, name: found.name, isRenaming: false } : color;
  };
  show(mix.colors.map(renamed));
}

watch(
  () => state.colors,
  () => {
    const { colors } = state;
    reading.drop();
    if (colors === written) {
      if (mix.colors.some((color) => color.isRenaming)) reading.ask("colors", { colors }, rename);
      return;
    }
    written = colors;
    if (!colors) return show([]);
    const take = (found) => show(balanced(found.slice(0, 100 / LEAST_AMOUNT)));
    reading.ask("colors", { colors }, take, () => show([]));
  },
);
