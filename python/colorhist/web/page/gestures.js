// Dragging and arrow keys.

export const clamp = (value, low = 0, high = 1) => Math.min(Math.max(value, low), high);

export const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** Follows the pointer of a `pointerdown`. Positions are parts of `area`, from 0 to 1. */
export function drag(down, area, { move, end }) {
  if (down.button !== 0) return;
  const handle = down.currentTarget;
  const dragging = new AbortController();
  const follow = ({ clientX, clientY }) => {
    const { left, top, width, height } = area.getBoundingClientRect();
    move(clamp((clientX - left) / width), clamp((clientY - top) / height));
  };
  const finish = () => {
    dragging.abort();
    end();
  };
  handle.setPointerCapture(down.pointerId);
  handle.addEventListener("pointermove", follow, { signal: dragging.signal });
  handle.addEventListener("lostpointercapture", finish, { signal: dragging.signal });
  follow(down);
}

/** Listeners, for `h` or `Object.assign`, that call `move(dx, dy, shift)` and then `end`. */
export const arrowKeys = ({ move, end }) => ({
  onkeydown(event) {
    if (!ARROWS[event.key] || event.altKey || event.metaKey) return;
    event.preventDefault();
    event.stopPropagation();
    move(...ARROWS[event.key], event.shiftKey);
  },
  onkeyup(event) {
    if (ARROWS[event.key]) end?.();
  },
});
