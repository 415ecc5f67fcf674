// The filters and their counts.

import { Latest } from "./api.js";
import { $, button, dot, fill, h, icon, iconButton } from "./dom.js";
import { brief, capital, counted } from "./format.js";
import { containedShare, filters, go, state, watch } from "./state.js";
import { onLibraryChange } from "./status.js";
import { wordColor, WORDS } from "./words.js";

const counting = new Latest();
let facets = { colors: {}, trail: [], folders: [] };

const count = (value) => h("small", {}, value === undefined ? "" : brief(value));

/** Turns a word on or off in "containing" or "exclude". It is never in both. */
function toggle(list, word) {
  const others = (name) => state[name].filter((other) => other !== word);
  const changes = { containing: others("containing"), exclude: others("exclude") };
  if (!state[list].includes(word)) changes[list].push(word);
  go(changes);
}

function wordRow(word) {
  const attributes = (list) => ({ "aria-pressed": state[list].includes(word), "data-focus": list + word });
  const isExcluded = state.exclude.includes(word);
  const label = [dot(wordColor(word)), h("span", {}, capital(word)), !isExcluded && count(facets.colors[word])];
  return h(
    "li",
    { class: isExcluded ? "excluded" : facets.colors[word] === 0 ? "none" : null },
    button(label, () => toggle("containing", word), { class: "row", ...attributes("containing") }),
    iconButton("ban", `Without ${word}`, () => toggle("exclude", word), attributes("exclude")),
  );
}

function folderRow({ key, name, count: value }, depth) {
  const choose = button([icon("folder"), h("span", {}, name), count(value)], () => go({ folder: key }), {
    class: "row",
    style: { "--depth": depth },
    title: name,
    "aria-pressed": key === state.folder,
    "data-focus": key || "all",
  });
  return h("li", {}, choose);
}

const chip = (label, name, onclick) =>
  button([...label, icon("close")], onclick, { class: "chip", "aria-label": `Remove the filter: ${name}` });

function draw() {
  const { containing, exclude, monochrome, folder } = state;
  fill($("words"), WORDS.map(wordRow));
  for (const choice of $("tone").children) {
    choice.ariaPressed = choice.value === monochrome;
    choice.firstElementChild?.replaceWith(count(choice.value === "true" ? facets.monochrome : facets.color));
  }
  const trail = [{ key: "", name: "All folders" }, ...facets.trail];
  $("folders").hidden = $("folders-title").hidden = !folder && !facets.folders.length;
  fill($("folders"), trail.map(folderRow), facets.folders.map((one) => folderRow(one, trail.length)));

  const wordChip = (list, text) => (word) =>
    chip([dot(wordColor(word)), `${text} ${word}`], `${text} ${word}`, () => toggle(list, word));
  const tone = monochrome === "true" ? "Black and white" : "In color";
  const place = facets.trail.at(-1)?.name ?? "Folder";
  fill(
    $("active"),
    containing.map(wordChip("containing", "With")),
    exclude.map(wordChip("exclude", "No")),
    monochrome && chip([tone], tone, () => go({ monochrome: "" })),
    folder && chip([icon("folder"), place], place, () => go({ folder: "" })),
  );
}

function recount() {
  const use = (answer) => {
    facets = answer;
    $("total").textContent = counted(facets.total, "picture");
    draw();
  };
  counting.ask("facets", { ...filters(), share: containedShare() }, use, ({ status }) => status && fill($("total")));
}

for (const choice of $("tone").children) choice.onclick = () => go({ monochrome: choice.value });
watch(filters, () => {
  draw();
  recount();
});
onLibraryChange(recount);
