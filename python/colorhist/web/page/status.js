// Keeps asking how the library is: its name, indexing, skipped files, and whether it is there.

import { ask, connection } from "./api.js";
import { $, fill, h } from "./dom.js";
import { capital, counted, number } from "./format.js";

const STAGES = {
  waiting: "Waiting for another program that is indexing this folder",
  previews: "Indexing",
  refining: "Refining the previews",
};
const BUSY_PAUSE = 700;
const IDLE_PAUSE = 4000;
const SKIPPED_LISTED = 200;

export const library = { version: null, indexing: null, skipped: 0 };

const listeners = [];
let timer;

/** Calls `listener` when pictures have come or gone, indexing ends, or the server is back. */
export const onLibraryChange = (listener) => listeners.push(listener);

function showProgress(indexing) {
  $("progress").hidden = !indexing;
  if (!indexing) return;
  const { stage, done, total } = indexing;
  const [label, meter] = $("progress").children;
  if (total) {
    label.textContent = `${STAGES[stage]}: ${number(done)} of ${number(total)}`;
    meter.value = done / total;
  } else {
    label.textContent = stage === "waiting" ? STAGES[stage] : `Looking for pictures: ${number(done)}`;
    meter.removeAttribute("value");
  }
}

async function showSkipped(count) {
  const files = count ? await ask("skipped", { k: SKIPPED_LISTED }) : [];
  $("skipped").hidden = !count;
  $("skipped").textContent = `${counted(count, "file")} skipped`;
  fill(
    $("unread").lastChild,
    files.map(({ path, reason }) => h("li", {}, h("b", {}, path), ` ${capital(reason)}`)),
    count > files.length && h("li", {}, "The command colorhist index names them all."),
  );
}

async function poll() {
  try {
    const status = await ask("status");
    const isDifferent = status.version !== library.version || !status.indexing !== !library.indexing;
    const hasChanged = !$("lost").hidden || isDifferent;
    if (status.skipped !== library.skipped) await showSkipped(status.skipped);
    Object.assign(library, status);
    document.title = `${status.name} · colorhist`;
    $("library").textContent = status.name;
    $("lost").hidden = true;
    $("failure").hidden = !status.error;
    $("failure").textContent = status.error ? `Indexing stopped: ${status.error}` : "";
    showProgress(status.indexing);
    if (hasChanged) for (const listener of listeners) listener();
  } catch (error) {
    // A server that was started again has another token.
    if (error.status) $("lost").textContent = capital(error.message);
    $("lost").hidden = false;
  }
  clearTimeout(timer);
  timer = setTimeout(poll, library.indexing || !$("lost").hidden ? BUSY_PAUSE : IDLE_PAUSE);
}

connection.addEventListener("lost", () => ($("lost").hidden = false));
await poll();
