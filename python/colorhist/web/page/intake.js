// Takes images and colors that are dropped, pasted or chosen.

import { ask } from "./api.js";
import { $, toast } from "./dom.js";
import { capital } from "./format.js";
import { enter } from "./mix.js";
import { searchFor } from "./state.js";

const MOST_MEGABYTES = 64; // the API's limit

let newest;

async function upload(file) {
  // A browser that is refused while it still sends reports only a broken connection.
  if (file.size > MOST_MEGABYTES << 20) return toast(`An image may have at most ${MOST_MEGABYTES} MB.`);
  newest = file;
  try {
    const { key } = await ask("images", {}, { method: "POST", body: await file.arrayBuffer() });
    if (newest === file) searchFor({ image: key });
  } catch (error) {
    toast(capital(error.message));
  }
}

$("choose").onclick = () => $("file").click();
$("file").onchange = ({ target }) => {
  if (target.files.length) upload(target.files[0]);
  target.value = "";
};

addEventListener("paste", (event) => {
  const [file] = event.clipboardData.files;
  const text = event.clipboardData.getData("text/plain");
  if (file) upload(file);
  else if (text.trim() && event.target !== $("typed")) enter(text);
});

const hasFiles = (event) => event.dataTransfer.types.includes("Files");

addEventListener("dragover", (event) => {
  if (!hasFiles(event)) return;
  event.preventDefault();
  $("drop").hidden = false;
});
addEventListener("dragleave", (event) => {
  if (!event.relatedTarget) $("drop").hidden = true;
});
addEventListener("drop", (event) => {
  $("drop").hidden = true;
  if (!hasFiles(event)) return;
  event.preventDefault();
  if (event.dataTransfer.files.length) upload(event.dataTransfer.files[0]);
});
