// Lays pictures out in rows that fill a width.

import { clamp } from "./gestures.js";

/** Width over height. Extreme shapes are cropped, and an unknown one is taken for a photo's. */
export const aspect = ({ width, height }) => (width ? clamp(width / height, 0.5, 2.5) : 1.5);

/**
 * Adds rows for the pictures that `rows` lacks. Each has `top`, `height`, the positions `start` and
 * `end`, and `edges`. A last row that is not full is left out, unless no more pictures will come.
 */
export function justify(rows, pictures, { width, height: wanted, gap, isComplete }) {
  let { end: start = 0, top = -gap, height = 0 } = rows.at(-1) ?? {};
  while (start < pictures.length) {
    top += height + gap;
    let [end, sum] = [start, 0];
    const fit = (aspects, count) => (width - gap * (count - 1)) / aspects;
    do sum += aspect(pictures[end++]);
    while (end < pictures.length && fit(sum, end - start) > wanted);
    height = fit(sum, end - start);
    if (height > wanted) {
      if (!isComplete) return;
      if (height > 1.2 * wanted) height = wanted;
    } else if (end - start > 1) {
      const fewer = fit(sum - aspect(pictures[end - 1]), end - start - 1);
      if (fewer / wanted < wanted / height) [end, height] = [end - 1, fewer];
    }
    let left = 0;
    const edges = pictures.slice(start, end).map((picture) => {
      const [from, to] = [left, left + height * aspect(picture)];
      left = to + gap;
      return [Math.round(from), Math.round(to)];
    });
    height = Math.round(height);
    rows.push({ top, height, start, end, edges });
    start = end;
  }
}

/** The position of the first row that passes a test which all later ones pass too. */
export function firstRow(rows, test) {
  let [low, high] = [0, rows.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (test(rows[middle])) high = middle;
    else low = middle + 1;
  }
  return low;
}
