// A picture, opened large.

import { showCopies, showPalette, showWhy } from "./about.js";
import { imagePath, Latest, thumbnail } from "./api.js";
import { $, button, cover, fill, icon } from "./dom.js";
import { shownCopies } from "./duplicates.js";
import { isByExample, less, more } from "./examples.js";
import { capital, pixels } from "./format.js";
import { ARROWS } from "./gestures.js";
import { cancelRegion, resetRegion } from "./region.js";
import { grid, onResults } from "./results.js";
import { go, searchFor, state, watch } from "./state.js";
import { quickest } from "./thumbnails.js";

const [viewer, large] = [$("viewer"), $("large")];
const describing = new Latest();
const sharper = new Image();
let details = null;
let position = -1;

const neighbors = () => (state.view ? shownCopies() : grid.hits);

function close() {
  if (history.state?.isOpening) history.back();
  else go({ open: "" }, { replace: true });
}

function step(by) {
  const other = position >= 0 && neighbors()[position + by];
  if (!other) return;
  if (!state.view) grid.reveal(position + by); // which loads more near the end
  go({ open: other.key }, { replace: true });
}

function setShape(width, height) {
  $("stage").style.setProperty("--aspect", width / height);
}

/** Shows the thumbnail that the browser has, until the large picture is there. */
function showPicture(image) {
  large.src = quickest(image);
  sharper.src = thumbnail(image, "large");
  sharper.onload = () => (large.src = sharper.src);
  if (image.width) setShape(image.width, image.height);
}

function showText(image) {
  $("name").textContent = large.alt = image.name ?? "";
  const folder = image.path?.slice(0, -image.name.length - 1);
  $("facts").textContent = [pixels(image), folder].filter(Boolean).join(" · ");
}

/** Shows what depends on the picture's place among the results. */
function showPlace() {
  const { open: key } = state;
  const hits = neighbors();
  position = hits.findIndex((hit) => hit.key === key);
  const hit = hits[position];
  $("previous").disabled = position <= 0;
  $("next").disabled = position < 0 || position === hits.length - 1;
  $("found").hidden = !hit?.box;
  if (hit?.box) cover($("found"), hit.box);
  showWhy(hit, position + 1, details);
  const mark = (name, label, onclick, kind = "") =>
    button([icon(name), label], onclick, { class: `button ${kind}`, "data-focus": name });
  fill(
    $("marks"),
    mark("plus", "More like this", () => more(key), "primary"),
    !state.view && hits.length > 1 && mark("minus", "Less like this", () => less(key, hits)),
    isByExample() && mark("search", "New search from this picture", () => searchFor({ image: key })),
  );
}

function show() {
  const { open: key } = state;
  details = null;
  showPlace();
  const known = neighbors()[position] ?? { key };
  showPicture(known);
  showText(known);
  showPalette(null);
  showCopies(key);
  resetRegion(true);
  const use = (answer) => {
    details = answer;
    showText(details);
    showPalette(details.palette);
    showPlace();
    if (!details.has_pixels) resetRegion(false);
  };
  describing.ask(imagePath(key), {}, use, (error) => fill($("facts"), `${capital(error.message)}.`));
  if (!viewer.open) viewer.showModal();
}

large.onload = () => setShape(large.naturalWidth, large.naturalHeight);
$("close").onclick = close;
$("previous").onclick = () => step(-1);
$("next").onclick = () => step(1);
$("stage").onpointerdown = ({ target }) => target === $("stage") && (cancelRegion() || close());
viewer.onclose = () => state.open && !viewer.open && close();
// On the window, since the focus is lost with a button that is disabled or replaced.
addEventListener("keydown", (event) => {
  if (!viewer.open || event.altKey || event.metaKey) return;
  if (event.key === "Escape" && cancelRegion()) event.preventDefault();
  if (ARROWS[event.key]?.[0]) step(ARROWS[event.key][0]);
});

onResults(() => state.open && showPlace());
watch(
  () => state.open,
  () => {
    if (state.open) return show();
    describing.drop();
    viewer.close();
    if (!state.view && position >= 0 && $("grid").ariaBusy !== "true") grid.focus(position);
    position = -1;
  },
);
