// Joins the parts. Every event ends in `update`, which asks for what is missing and shows the rest.

import { sweep } from "./answers.js";
import { introduce, server } from "./api.js";
import * as batch from "./batch.js";
import { $ } from "./dom.js";
import { showEditor } from "./editor.js";
import { offerFinders, restoreUsualFinder, showFinder, usualFinder } from "./finder.js";
import { onFiles } from "./intake.js";
import { showList } from "./list.js";
import { counted, notify } from "./messages.js";
import { review } from "./review.js";
import { restoreSettings } from "./settings.js";
import "./shortcuts.js";
import { eraseAll } from "./store.js";
import { changed, onChange } from "./updates.js";
import { showVerdict } from "./verdict.js";

function update() {
  const photo = batch.current;
  document.body.classList.toggle("empty", !photo);
  $("#undo").disabled = !batch.canUndo();
  $("#redo").disabled = !batch.canRedo();
  review();
  showList();
  showEditor(photo);
  if (photo) {
    showVerdict(photo);
    showFinder(photo);
  }
  sweep();
}

async function start() {
  await Promise.all([introduce().then(offerFinders), restoreSettings(), batch.restorePhotos()]);
  $("#limits").textContent =
    `JPEG, PNG, WebP, HEIC, AVIF, TIFF and more, up to ${server.max_megabytes} MB and ` +
    `${server.max_megapixels} megapixels. Photos go to this server and nowhere else.`;
  onChange(update);
  changed();
}

const started = start();
started.catch((error) => notify(`${error.message} Reload the page to try again.`));

onFiles(async (files) => {
  if (!files.length) return notify("That holds no picture. Save or copy the picture itself.");
  await started;
  batch.addPhotos(files, usualFinder);
});
$("#undo").onclick = batch.undo;
$("#redo").onclick = batch.redo;
$("#clear").onclick = async () => {
  const what = `${counted(batch.photos.length, "photo")} with all fixes and settings`;
  if (!confirm(`Remove ${what} from this browser? This cannot be undone.`)) return;
  batch.dropAllPhotos();
  notify("");
  await eraseAll();
  await Promise.all([restoreSettings(), restoreUsualFinder()]);
  $("#choose").focus();
};
