// The views of the current photo, with what they wait for and what went wrong.

import { ask } from "./answers.js";
import { introduce, server } from "./api.js";
import { current } from "./batch.js";
import { clearCrops, showCrops } from "./crops.js";
import { $, $$, picked, setPicture, setText } from "./dom.js";
import { downloadMap } from "./downloads.js";
import { sentence } from "./messages.js";
import * as requests from "./requests.js";
import { mayBeCutOut, retry, standingOf } from "./review.js";
import { showSelection } from "./selection.js";
import { settings } from "./settings.js";
import { clearStage, stageResult } from "./stage.js";
import { MOVE } from "./tools.js";
import { changed } from "./updates.js";

const DOWNLOAD_CHECK_MS = 1000;
const VIEWS = { select: showSelection, cutout: showCutout, crops: showCrops, maps: showMaps };

const editor = $("#editor");
const maps = $$("#maps figure");
let downloadCheck;

export function showEditor(photo) {
  const view = (editor.dataset.view = picked("view"));
  editor.classList.toggle("unread", !photo?.facts);
  if (!photo?.facts) clear();
  const standing = photo && standingOf(photo);
  const awaited = Object.entries({
    ...(photo?.facts && VIEWS[view](photo)),
    "Finding the subject…": {
      pending: standing === "pending",
      failure: standing === "failed" && photo.failure,
    },
  });
  const failure = awaited.find(([, answer]) => answer.failure)?.[1].failure;
  setText($("#problem p"), failure?.message ?? "");
  $("#retry").hidden = !failure?.passing;
  showActivity(awaited.find(([, answer]) => answer.pending)?.[0]);
}

function clear() {
  clearStage();
  clearCrops();
  for (const figure of maps) setPicture($("img", figure), undefined);
}

/** The very file that a download gives. */
function showCutout(photo) {
  const hasNone = standingOf(photo) !== "pending" && !mayBeCutOut(photo.facts);
  const answer = hasNone ? { pending: false } : ask(requests.cutout(photo, settings));
  stageResult(photo, answer, MOVE);
  if (hasNone)
    setText($("#guide"), "There is no cut-out without a subject. Mark one under Select.");
  if (answer.warning) setText($("#guide"), sentence(answer.warning));
  return { "Cutting out…": answer };
}

function showMaps(photo) {
  setText(
    $("#guide"),
    "What the method found before your fixes. Brighter is more likely the subject.",
  );
  const answers = maps.map((figure) => {
    const answer = ask(requests.mapPreview(photo, figure.dataset.map === "refined"));
    setPicture($("img", figure), answer.picture);
    return [`Making the ${figure.dataset.map} map…`, answer];
  });
  return Object.fromEntries(answers);
}

/** A long wait may be for a model, which only the server knows. */
function showActivity(words) {
  const models = words && downloadCheck ? server.downloading.join(" and ") : "";
  const download = models && `Downloading the model ${models}, which is needed only once…`;
  setText($("#activity"), download || (words ?? ""));
  if (words) downloadCheck ??= setTimeout(checkDownloads, DOWNLOAD_CHECK_MS);
  else [downloadCheck, server.downloading] = [clearTimeout(downloadCheck), []];
}

async function checkDownloads() {
  await introduce().catch(() => {});
  clearTimeout(downloadCheck);
  downloadCheck = setTimeout(checkDownloads, DOWNLOAD_CHECK_MS);
  changed();
}

editor.onchange = changed;
for (const figure of maps)
  $("button", figure).onclick = () => downloadMap(current, figure.dataset.map);
$("#retry").onclick = () => {
  retry();
  $("#views :checked").focus(); // This button is about to go.
};
