// The box that is drawn on the large picture.

import { $, cover } from "./dom.js";
import { arrowKeys, clamp, drag } from "./gestures.js";
import { searchFor, state } from "./state.js";

const LEAST_SIDE = 0.03;
const STEP = 0.02;

const [frame, element] = [$("frame"), $("box")];
let box = null;
let isPossible = false;

function show(edges) {
  box = edges;
  element.hidden = $("find-region").hidden = !box;
  $("draw").hidden = Boolean(box) || !isPossible;
  frame.classList.toggle("drawing", Boolean(box));
  if (box) cover(element, box);
}

/** Starts afresh, for a picture that has pixels to cut from or not. */
export function resetRegion(hasPixels) {
  isPossible = hasPixels;
  show(null);
}

/** Removes the box, and tells whether there was one. */
export function cancelRegion() {
  const hadBox = Boolean(box);
  show(null);
  return hadBox;
}

const find = () => searchFor({ image: state.open, region: box.map((edge) => +edge.toFixed(3)).join() });

frame.onpointerdown = (down) => {
  // A finger scrolls, until the button has been pressed.
  if (!isPossible || (down.pointerType === "touch" && !box)) return;
  let corner;
  const move = (x, y) => {
    const [x0, y0] = (corner ??= [x, y]);
    show([Math.min(x, x0), Math.min(y, y0), Math.max(x, x0), Math.max(y, y0)]);
  };
  const end = () => {
    if (box && Math.min(box[2] - box[0], box[3] - box[1]) < LEAST_SIDE) show(null);
  };
  drag(down, frame, { move, end });
};

function nudge(dx, dy, resizes) {
  const along = (from, to, step) => {
    if (resizes) return [from, clamp(to + step, from + LEAST_SIDE)];
    const shift = clamp(step, -from, 1 - to);
    return [from + shift, to + shift];
  };
  const [left, right] = along(box[0], box[2], dx * STEP);
  const [top, bottom] = along(box[1], box[3], dy * STEP);
  show([left, top, right, bottom]);
}

Object.assign(element, arrowKeys({ move: nudge }));
element.addEventListener("keydown", (event) => {
  if (event.key !== "Enter") return;
  event.preventDefault(); // or it would press whatever gets the focus next
  find();
});
$("find-region").onclick = find;
$("draw").onclick = () => {
  show([0.3, 0.3, 0.7, 0.7]);
  element.focus();
};
