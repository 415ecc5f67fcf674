// The justified grid. Only the rows near the screen have elements.

import { cover, h } from "./dom.js";
import { arrowKeys, clamp } from "./gestures.js";
import { aspect, firstRow, justify } from "./justify.js";
import { cancel, load } from "./thumbnails.js";

const MARGIN = 500; // pixels beyond the screen that are drawn
const LOOKAHEAD = 1500; // and that should be loaded
const GLIDE = { duration: 260, easing: "cubic-bezier(.2, .8, .2, 1)" };
const calm = matchMedia("(prefers-reduced-motion: reduce)");

export class Grid {
  hits = [];
  #isComplete = true;
  #rows = [];
  #tiles = new Map(); // by key
  #width = 0;
  #current = 0; // the position that Tab stops at

  /** `open(hit)` and `point(hit, tile)` are told of clicks and the pointer; `more()` of the end. */
  constructor(element, { open, point, more }) {
    Object.assign(this, { element, open, point, more });
    Object.assign(element, arrowKeys({ move: (dx, dy) => this.#step(dx, dy) }));
    addEventListener("scroll", () => this.#draw(), { passive: true });
    addEventListener("resize", () => this.#draw());
    new ResizeObserver(() => requestAnimationFrame(() => this.#resize())).observe(element);
  }

  /** Shows other hits. Pictures that stay may glide to their new places. */
  replace(hits, isComplete, glides) {
    [this.hits, this.#rows, this.#current] = [[], [], 0];
    this.#add(hits, isComplete);
    this.#draw(glides && !calm.matches);
  }

  append(hits, isComplete) {
    this.#add(hits, isComplete);
    this.#draw();
  }

  /** Scrolls to a hit, unless it is near the screen already. */
  reveal(at) {
    const row = this.#rowOf(at);
    if (!row) return;
    this.#current = at;
    const top = this.element.getBoundingClientRect().top + row.top;
    if (top < -MARGIN || top > innerHeight) scrollBy(0, top - innerHeight / 2);
    this.#draw();
  }

  focus(at = this.#current) {
    this.reveal(at);
    this.#tiles.get(this.hits[at]?.key)?.element.firstChild.focus();
  }

  #add(hits, isComplete) {
    // Pages can overlap if the library changes between them.
    const known = new Set(this.hits.map(({ key }) => key));
    this.hits.push(...hits.filter(({ key }) => !known.has(key)));
    this.#isComplete = isComplete;
    this.#layOut();
  }

  #rowOf(at) {
    return this.#rows[firstRow(this.#rows, ({ end }) => end > at)];
  }

  #layOut() {
    const width = (this.#width ||= this.element.clientWidth);
    if (!width) return;
    const [height, gap] = [clamp(64 + width / 12, 96, 220), width < 600 ? 3 : 6];
    justify(this.#rows, this.hits, { width, height, gap, isComplete: this.#isComplete });
    const last = this.#rows.at(-1);
    this.element.style.height = `${last ? last.top + last.height : 0}px`;
  }

  #resize() {
    const { clientWidth } = this.element;
    if (clientWidth && clientWidth !== this.#width) {
      const scrolled = -this.element.getBoundingClientRect().top;
      const anchor = scrolled > 0 && this.#rows[firstRow(this.#rows, ({ top }) => top >= scrolled)];
      [this.#width, this.#rows] = [clientWidth, []];
      this.#layOut();
      if (anchor) scrollBy(0, (this.#rowOf(anchor.start)?.top ?? anchor.top) - anchor.top);
    }
    this.#draw();
  }

  #step(dx, dy) {
    if (dx) return this.focus(Math.max(this.#current + dx, 0));
    const from = this.#rowOf(this.#current);
    const to = this.#rowOf(dy > 0 ? from.end : Math.max(from.start - 1, 0));
    if (!to || to === from) return;
    const [left, right] = from.edges[this.#current - from.start];
    const below = to.edges.findIndex(([, edge]) => edge >= (left + right) / 2);
    this.focus(below < 0 ? to.end - 1 : to.start + below);
  }

  #draw(glides = false) {
    if (!this.element.clientWidth) return;
    const scrolled = -this.element.getBoundingClientRect().top;
    const rows = this.#rows.slice(
      firstRow(this.#rows, ({ top, height }) => top + height > scrolled - MARGIN),
      firstRow(this.#rows, ({ top }) => top > scrolled + innerHeight + MARGIN),
    );
    const [start, end] = [rows[0]?.start ?? 0, rows.at(-1)?.end ?? 0];
    const shown = new Set(this.hits.slice(start, end).map(({ key }) => key));
    for (const [key, { element, image }] of this.#tiles) {
      if (shown.has(key)) continue;
      cancel(image);
      element.remove();
      this.#tiles.delete(key);
    }
    if (this.#current < start || this.#current >= end) this.#current = start;

    let next = this.element.firstChild;
    for (const { top, height, start: first, edges } of rows) {
      edges.forEach(([left, right], column) => {
        const place = { left, top, width: right - left, height };
        const { element } = this.#place(first + column, place, glides);
        if (element === next) next = next.nextSibling;
        else this.element.insertBefore(element, next);
      });
    }
    const bottom = this.#rows.at(-1)?.top ?? 0;
    if (!this.#isComplete && bottom < scrolled + innerHeight + LOOKAHEAD) this.more();
  }

  #place(at, place, glides) {
    const hit = this.hits[at];
    const tile = this.#tiles.get(hit.key) ?? this.#newTile(hit);
    const { element, place: old } = tile;
    element.firstChild.tabIndex = at === this.#current ? 0 : -1;
    if (tile.hit === hit && Object.keys(place).every((side) => old[side] === place[side])) return tile;

    for (const [side, pixels] of Object.entries(place)) element.style[side] = `${pixels}px`;
    element.ariaPosInSet = at + 1;
    element.querySelector(".box")?.remove();
    const isWhole = aspect(hit) === hit.width / hit.height;
    if (hit.box && isWhole) element.firstChild.append(cover(h("span", { class: "box" }), hit.box));
    if (glides && old) {
      const shift = `translate(${old.left - place.left}px, ${old.top - place.top}px)`;
      const transform = [`${shift} scale(${old.width / place.width})`, "none"];
      element.animate({ transform }, { ...GLIDE, composite: "add" });
    }
    return Object.assign(tile, { hit, at, place });
  }

  #newTile(hit) {
    const image = h("img", {
      alt: hit.name,
      draggable: "false",
      decoding: "async",
      onload: () => image.classList.add("loaded"),
      onerror: () => image.classList.add("missing"),
    });
    load(image, hit);
    const opener = h(
      "button",
      { onclick: () => this.open(tile.hit), onfocus: () => (this.#current = tile.at) },
      image,
    );
    const element = h(
      "div",
      {
        class: "tile",
        role: "listitem",
        "aria-setsize": -1,
        style: { "--color": hit.color },
        onpointerenter: ({ pointerType }) => pointerType === "mouse" && this.point(tile.hit, element),
      },
      opener,
    );
    const tile = { element, image };
    this.#tiles.set(hit.key, tile);
    return tile;
  }
}
