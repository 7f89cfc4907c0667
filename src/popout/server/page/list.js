// The list of photos, with the mark of each and the counts of all.

import { current, photos, show } from "./batch.js";
import { $, $$, fromTemplate, setMask, setPicture, setText } from "./dom.js";
import { counted } from "./messages.js";
import { nextToCheck, standingOf } from "./review.js";

const WORDS = {
  pending: "Waiting",
  clear: "Ready",
  fixed: "Fixed",
  approved: "Approved",
  doubtful: "Doubtful",
  empty: "No subject",
  failed: "Failed",
};
const TALLIED = {
  doubtful: "doubtful",
  empty: "with no subject",
  failed: "failed",
  pending: "waiting",
};
// A name's start, the end of its stem, and its extension.
const NAME_PARTS = /^(.*?)(.{0,6}?)(\.\w{1,4})?$/su;

const entries = new Map();
const filled = new WeakMap();
let shown;

export function showList() {
  const present = new Set(photos);
  for (const [photo, entry] of entries) if (!present.has(photo)) drop(photo, entry);
  const standings = photos.map(standingOf);
  photos.forEach((photo, index) =>
    fill(entries.get(photo) ?? add(photo, index), photo, standings[index]),
  );
  if (shown !== current)
    entries.get(current)?.scrollIntoView({ block: "nearest", inline: "nearest" });
  shown = current;

  const tally = Object.entries(TALLIED).flatMap(([standing, words]) => {
    const count = standings.filter((each) => each === standing).length;
    return count ? `${count}\u00a0${words}` : [];
  });
  setText($("#count"), counted(photos.length, "photo"));
  setText($("#tally"), tally.join(", ") || "Nothing to check");
  $("#previous").disabled = $("#next").disabled = !nextToCheck(1);
}

function add(photo, index) {
  const entry = fromTemplate("#entry");
  const [name, ...parts] = NAME_PARTS.exec(photo.file.name);
  entry.title = name;
  $$("bdi", entry).forEach((part, index) => (part.textContent = parts[index] ?? ""));
  $("input", entry).onchange = () => show(photo);
  $("#list").insertBefore(entry, $("#list").children[index] ?? null);
  entries.set(photo, entry);
  return entry;
}

function fill(entry, photo, standing) {
  // Every move of the pointer is an update, and a list may be long.
  const state = [standing, photo === current, photo.draft];
  if (filled.get(entry)?.every((each, index) => each === state[index])) return;
  filled.set(entry, state);
  entry.dataset.standing = standing;
  setText($(".standing", entry), WORDS[standing]);
  const label = `${photo.file.name}, ${WORDS[standing]}`;
  Object.assign($("input", entry), { checked: photo === current, ariaLabel: label });
  setThumbnail(entry, photo);
}

function drop(photo, entry) {
  setThumbnail(entry, {});
  entry.remove();
  entries.delete(photo);
}

function setThumbnail(entry, { thumbnail, draft }) {
  for (const image of $$("img", entry)) setPicture(image, thumbnail);
  setMask(entry, draft);
}

$("#previous").onclick = () => show(nextToCheck(-1));
$("#next").onclick = () => show(nextToCheck(1));
