// Makes elements. Text only ever becomes text nodes: the page has no way to parse markup.

export const $ = (id) => document.getElementById(id);

/** An element. `style` is an object, `on…` a listener, and anything else an attribute. */
export function h(tag, { style = {}, ...attributes } = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(style)) element.style.setProperty(name, value);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value != null) element.setAttribute(name, value);
  }
  return fill(element, ...children);
}

/** Replaces the children, leaving out empty ones. Focus stays on an equal `data-focus`. */
export function fill(element, ...children) {
  const focus = element.contains(document.activeElement) && document.activeElement.dataset.focus;
  element.replaceChildren(...children.flat().filter(Boolean));
  if (focus) element.querySelector(`[data-focus="${CSS.escape(focus)}"]`)?.focus();
  return element;
}

export function icon(name) {
  const make = (tag) => document.createElementNS("http://www.w3.org/2000/svg", tag);
  const svg = make("svg");
  svg.appendChild(make("use")).setAttribute("href", `#i-${name}`);
  return svg;
}

export const button = (label, onclick, attributes = {}) =>
  h("button", { class: "button", onclick, ...attributes }, label);

export const iconButton = (name, label, onclick, attributes = {}) =>
  button(icon(name), onclick, { class: "icon", "aria-label": label, title: label, ...attributes });

export const dot = (hex) => h("i", { class: "dot", style: { background: hex } });

/** Places an element over [left, top, right, bottom] of its parent, each from 0 to 1. */
export function cover(element, [left, top, right, bottom]) {
  const insets = [top, 1 - right, 1 - bottom, left];
  element.style.inset = insets.map((part) => `${100 * part}%`).join(" ");
  return element;
}

let toastTimer;

/** Says something for a moment. */
export function toast(text) {
  const element = $("toast");
  (document.querySelector("dialog[open]") ?? document.body).append(element);
  element.textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (element.textContent = ""), 1500 + 50 * text.length);
}
