// Joins the parts. Every event ends in `update`, which asks for what is missing and shows the rest.

import { forgetFailures, known, need } from "./answers.js";
import { fetchChoices } from "./api.js";
import { onCropDownload } from "./crops.js";
import { $ } from "./dom.js";
import { downloadAll, downloadOne } from "./downloads.js";
import { onFiles } from "./intake.js";
import { notify } from "./notice.js";
import * as requests from "./requests.js";
import { showProblem, showResults } from "./results.js";
import { currentSettings, offer, onSettings } from "./settings.js";
import "./slider.js";
import { addPhotos, currentPhoto, photos, removeCurrentPhoto, retryThumbnails } from "./strip.js";

let connected = false;

async function connect() {
  try {
    offer(await fetchChoices());
    connected = true;
  } catch (error) {
    showProblem(error.message);
  }
  update();
}

function update() {
  if (!connected) return;
  const photo = currentPhoto();
  const settings = currentSettings();
  showResults(photo, settings.shapes, photo ? entriesFor(photo, settings) : need({}));
}

function entriesFor(photo, settings) {
  const asked = requests.facts(photo, settings);
  const { value: facts, error } = known(asked);
  photo.size ??= facts?.size;
  return need(
    {
      facts: asked,
      before: photo.size && requests.preview(photo),
      after: !error && facts?.found !== false && requests.cutout(photo, settings),
      prior: !error && requests.map(photo, settings, false),
      refined: !error && requests.map(photo, settings, true),
    },
    update,
  );
}

function download(requestFor, tag, ...more) {
  downloadOne(requestFor(currentPhoto(), currentSettings(), ...more), tag);
}

onFiles((files) => {
  if (!files.length)
    return notify("That is no file. Save the picture first, or copy the picture itself.");
  addPhotos(files);
  update();
  currentPhoto().label.scrollIntoView({ block: "nearest", inline: "nearest" });
});
onSettings(update);
onCropDownload((shape) => download(requests.crop, shape, shape));
$("#strip").onchange = update;
$("#download-cutout").onclick = () => download(requests.cutout);
$("#download-prior").onclick = () => download(requests.map, "prior", false);
$("#download-refined").onclick = () => download(requests.map, "refined", true);
$("#download-all").onclick = () => downloadAll([...photos], currentSettings());
$("#remove").onclick = () => {
  removeCurrentPhoto();
  update();
  if (!photos.length) $("#choose").focus();
};
$("#retry").onclick = () => {
  showProblem("");
  forgetFailures();
  if (connected) update();
  else connect();
  retryThumbnails();
  $("#choose").focus({ preventScroll: true }); // This button has just gone.
};

connect();
