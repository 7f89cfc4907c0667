// Showing what is known so far of the current photo.

import { fetchDownloads } from "./api.js";
import { clearCrops, showCrops } from "./crops.js";
import { $, setPicture, setText } from "./dom.js";

const DOUBTFUL_BELOW = 0.85; // As in popout/outputs/confidence.py.
const DOWNLOAD_CHECK_MS = 2000;
const PICTURES = ["before", "after", "prior", "refined"];

const work = $("#work");
let shownPhoto;
let downloadCheck;

/** `entries` come from answers.js: `facts`, and those of the pictures that can be made. */
export function showResults(photo, shapes, entries) {
  const facts = entries.facts?.value;
  const failure = Object.values(entries).find((entry) => entry.error);
  const working = Object.values(entries).some((entry) => !entry.value && !entry.error);
  const fresh = photo !== shownPhoto;
  shownPhoto = photo;

  work.hidden = !photo;
  work.classList.toggle("working", working);
  work.classList.toggle("unread", !working && !photo?.size);
  work.style.setProperty("--ratio", photo?.size ? photo.size[0] / photo.size[1] : "");
  setText($("#name"), photo?.file.name ?? "");
  setText($("#size"), photo?.size?.join(" × ") ?? "");
  for (const name of PICTURES) showPicture($(`#${name}`), entries[name], fresh);
  if (fresh || entries.facts?.error) clearCrops();
  if (photo?.size && !entries.facts.error) showCrops(shapes, facts);

  $("#download-cutout").disabled = !entries.after || Boolean(entries.after.error);
  for (const name of ["prior", "refined"]) $(`#download-${name}`).disabled = !entries[name];
  const [kind, words] = working ? ["", "Working…"] : verdict(facts);
  $("#verdict").className = kind;
  setText($("#verdict"), words);
  showProblem(failure?.error.message ?? "");
  clearInterval(downloadCheck);
  downloadCheck = working ? setInterval(explainWait, DOWNLOAD_CHECK_MS) : undefined;
}

async function explainWait() {
  const names = (await fetchDownloads()).join(" and ");
  if (!downloadCheck) return;
  setText($("#verdict"), names ? `Downloading ${names}, which is needed only once…` : "Working…");
}

export function showProblem(message) {
  setText($("#problem p"), message);
}

/** While an answer is awaited, the same photo's earlier picture stays, dimmed. */
function showPicture(image, entry, fresh) {
  const awaited = Boolean(entry && !entry.value && !entry.error);
  image.classList.toggle("stale", awaited);
  if (fresh || !awaited) setPicture(image, entry?.value);
}

function verdict(facts) {
  if (!facts) return ["", ""];
  if (!facts.found)
    return ["doubtful", "No subject found, so there is no cut-out, and crops are centred."];
  // Rounded down, or a doubtful result could show the very threshold.
  const confidence = `Confidence ${Math.floor(Math.round(facts.confidence * 1000) / 10)}%.`;
  return facts.confidence < DOUBTFUL_BELOW
    ? ["doubtful", `Doubtful: check the result, or try another method. ${confidence}`]
    : ["clear", `Subject found. ${confidence}`];
}
